"""The `follower` command. Each subcommand is a module of `follower.cli` with `configure` and `run`."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from follower._support.messages import printable, reason
from follower.cli.options import spelled_out
from follower.errors import FollowerError

COMMANDS = {
    "serve": "open a library of your music in the browser, and start all else from there",
    "listen": "follow the microphone until Ctrl-C",
    "replay": "follow a recording, or a run kept by --record",
    "align": "align a whole recording, looking ahead",
    "separate": "write one part of a recording alone, or all but it",
    "inspect": "show a score's bars, parts, repeats and pages as they were understood",
    "check": "do a sound check",
    "devices": "list the audio inputs and MIDI keyboards",
    "apps": "list the apps that --app can drive",
    "demo": "follow a bundled piece, with no microphone and no files",
    "compile": "compile the tracker now, so that the first run starts quickly",
}

# The matrices are small, and the idle threads of a BLAS pool spin.
_THREAD_LIMITS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class _StoreOnce(argparse.Action):
    """Refuses an option that is given twice with different values. argparse would keep the last."""

    _given = False

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        value: Any,
        option: str | None = None,
    ) -> None:
        if option and self._given and (earlier := getattr(namespace, self.dest)) != value:
            parser.error(f"{option} is given twice, as {earlier} and as {value}, and takes one value")
        self._given = True
        setattr(namespace, self.dest, value)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.register("action", None, _StoreOnce)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"follower: {printable(message)} (see `{self.prog} --help`)\n")


def main() -> int:
    """The entry point of the process."""
    for name in _THREAD_LIMITS:
        os.environ.setdefault(name, "1")
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    status = run(sys.argv[1:])
    try:
        sys.stdout.flush()
    except OSError:  # the reader has gone; do not fail again on the way out
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()  # spares the exit a walk through all of numba
    return status


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    try:
        name = arguments[0] if arguments and arguments[0] in COMMANDS else _overview(arguments)
        command = import_module(f"follower.cli.{name}")
        parser = _Parser(prog=f"follower {name}", description=command.__doc__, allow_abbrev=False)
        command.configure(parser)
        status: int = command.run(parser.parse_intermixed_args(spelled_out(arguments[1:])))
    except FollowerError as error:
        return _refuse(str(error))
    except SystemExit as end:
        return int(end.code or 0)
    except BrokenPipeError:
        return 0
    except OSError as error:
        return _refuse(f"{error.filename}: {reason(error)}" if error.filename else reason(error))
    except MemoryError:
        return _refuse("there is not enough memory")
    except KeyboardInterrupt:
        return 130
    return status


def _refuse(cause: str) -> int:
    print(f"follower: {printable(cause)}", file=sys.stderr)
    return 1


def _overview(arguments: Sequence[str]) -> NoReturn:
    parser = _Parser(prog="follower", description="Follows a performance in its score and turns the pages.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    if parser.parse_args(arguments).version:
        from importlib.metadata import version

        print("follower", version("follower"))
    else:
        parser.print_help()
    parser.exit()
