"""Open a library of your music in the browser, from which everything else is started."""

import threading
import time
from argparse import ArgumentParser, Namespace
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from follower.cli.options import add_settings, given_options
from follower.config.reading import read_run_settings
from follower.config.settings import InputSettings, OutputSettings
from follower.config.values import VIEW_PORT
from follower.daemon.stopping import stop_on_signals
from follower.errors import FollowerError

_SETTINGS = "device", "channels", "midi_in", "osc", "app", "control", "view", "open", "share"
_POLL_SECONDS = 0.1


def configure(parser: ArgumentParser) -> None:
    words = "the folder with your music (default: follower in your Music folder)"
    parser.add_argument("folder", metavar="FOLDER", type=Path, nargs="?", help=words)
    parser.add_argument("--demo", action="store_true", help="add the bundled piece, and play it aloud")
    add_settings(parser, InputSettings, OutputSettings, only=_SETTINGS)


def run(arguments: Namespace) -> int:
    with stop_on_signals() as stop:
        from follower.daemon.viewing import Viewing
        from follower.library.library import Library
        from follower.library.routes import LibraryRoutes
        from follower.outputs.console import Console
        from follower.web.server import Viewer

        options = given_options(arguments)
        output = read_run_settings(options, arguments.config).output
        port = VIEW_PORT if output.view is None else output.view
        folder, console = _folder(arguments.folder), Console()
        viewer = Viewer(port, share=output.share, start=False)
        with (
            closing(Viewing(replace(output, open=False), viewer)) as viewing,
            closing(Library(folder, viewing, options | {"view": port}, arguments.config)) as library,
        ):
            viewer.start(LibraryRoutes(library, viewer).routes)
            console.say(f"Library: {viewer.url}library/ shows {folder}")
            viewing.invite(console)
            if arguments.demo:
                library.play_demo()
            else:
                library.resume()
            if output.open:
                import webbrowser

                threading.Thread(target=webbrowser.open, args=[f"{viewer.url}library/"], daemon=True).start()
            stop.running = True
            while not stop.asked:
                time.sleep(_POLL_SECONDS)
    return 0


def _folder(given: Path | None) -> Path:
    """It is made if it is missing, but not the folders above a given one: that is a slip of the hand."""
    import platformdirs

    folder = (given or platformdirs.user_music_path() / "follower").absolute()
    if folder.exists() and not folder.is_dir():
        raise FollowerError(f"{folder} is a file: name the folder that holds your music")
    folder.mkdir(parents=not given, exist_ok=True)
    return folder
