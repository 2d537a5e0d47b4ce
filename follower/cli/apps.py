"""List the apps that --app can drive, or send one turn, for an app that learns its shortcuts by listening."""

from argparse import ArgumentParser, Namespace
from contextlib import closing

from follower._support.messages import reason
from follower.config import values
from follower.errors import FollowerError
from follower.events import PageChanged


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("app", metavar="NAME[=WHERE]", nargs="?", type=values.app, help="the app to try")
    parser.add_argument("turn", nargs="?", choices=("next", "previous"), default="next", help="which way")


def run(arguments: Namespace) -> int:
    from follower.outputs.apps import open_app
    from follower.outputs.presets import bundled, read_preset

    if not arguments.app:
        for name in bundled():
            print(f"{name:<14}{read_preset(values.App(name, '')).about}")
        return 0
    with closing(open_app(arguments.app)) as app:
        try:
            app.send([PageChanged(2, 1) if arguments.turn == "next" else PageChanged(1, 2)])
        except OSError as error:
            raise FollowerError(f"{arguments.app.preset}: {reason(error)}") from None
    return 0
