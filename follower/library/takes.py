"""The recorded runs of a piece, and their reports."""

import asyncio
from contextlib import suppress
from pathlib import Path

from follower._support.children import own_program, popen_options
from follower.daemon.journal import JOURNAL
from follower.errors import FollowerError
from follower.library.catalogue import Entry

TAKES, REPORT = "takes", "report.html"


def takes_of(entry: Entry) -> dict[str, Path]:
    """The folder of each by its name, the latest first."""
    journals = sorted((entry.folder / TAKES).glob(f"*/{JOURNAL}"), reverse=True)
    return {journal.parent.name: journal.parent for journal in journals}


async def write_report(take: Path) -> None:
    """Run `follower align` in a process of its own, so that it delays no page turn."""
    command, environment = own_program("follower")
    options = popen_options(env=environment, stderr=asyncio.subprocess.PIPE)
    child = await asyncio.create_subprocess_exec(
        *command, "align", take, "--report", take / REPORT, **options
    )
    try:
        _, errors = await child.communicate()
    finally:
        with suppress(ProcessLookupError):
            child.kill()
    if child.returncode:
        *_, cause = "the report could not be made", *errors.decode(errors="replace").splitlines()
        raise FollowerError(cause.removeprefix("follower: "))
