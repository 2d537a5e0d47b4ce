"""Starts the viewer's server when it is first needed. It may then serve several runs."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING

from follower._support.messages import counted
from follower.config.settings import OutputSettings, Settings
from follower.config.values import VIEW_PORT
from follower.daemon.pieces import pdfs_of
from follower.outputs.console import Console
from follower.score.printed import Progress

if TYPE_CHECKING:
    from follower.web.server import Viewer


class Viewing:
    """Whoever makes it closes it. It takes over a `viewer` that is given."""

    def __init__(self, settings: OutputSettings, viewer: Viewer | None = None) -> None:
        self._settings = settings
        self._viewer = viewer
        self._invited = False

    def viewer(self) -> Viewer:
        if not self._viewer:
            from follower.web.server import Viewer

            port = VIEW_PORT if self._settings.view is None else self._settings.view
            self._viewer = Viewer(port, share=self._settings.share)
        return self._viewer

    def reading(self, settings: Settings) -> Progress:
        """A callback for `plan_run`, that shows the first piece's pages on the stands while any are read."""
        console, preview = Console(), None

        def progress(path: Path, done: int, count: int) -> None:
            nonlocal preview
            if not preview:
                first = settings.pieces[0]
                preview = self.viewer().preview(next(iter(pdfs_of(first)), path), score=first.score)
                self.invite(console)
            preview(f"Reading {path.name}: {done} of {counted(count, 'page')}. They turn by hand meanwhile.")
            console.reading(path, done, count)

        return progress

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
