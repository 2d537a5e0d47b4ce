"""Starts the viewer's server when it is first needed. It may then serve several runs."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from follower.config.settings import OutputSettings
from follower.config.values import VIEW_PORT
from follower.outputs.console import Console

if TYPE_CHECKING:
    from follower.web.server import Viewer


class Viewing:
    """Whoever makes it closes it."""

    def __init__(self, settings: OutputSettings) -> None:
        self._settings = settings
        self._viewer: Viewer | None = None
        self._invited = False

    def viewer(self) -> Viewer:
        if not self._viewer:
            from follower.web.server import Viewer

            port = VIEW_PORT if self._settings.view is None else self._settings.view
            self._viewer = Viewer(port, share=self._settings.share)
        return self._viewer

    def invite(self, console: Console) -> None:
        """Print the link, and open it in a browser if the settings say so. Later calls do nothing."""
        if self._invited:
            return
        self._invited = True
        console.show(self.viewer().invitation())
        if self._settings.open:
            import webbrowser

            threading.Thread(target=webbrowser.open, args=[self.viewer().url], daemon=True).start()

    def close(self) -> None:
        if self._viewer:
            self._viewer.close()
