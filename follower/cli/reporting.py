"""Gathers a report: what the stand showed live, and each piece aligned with hindsight."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from follower.alignment.result import Alignment
from follower.cli.playing import Playing
from follower.daemon.session import Session
from follower.daemon.setlist import SetList
from follower.outputs.console import Console
from follower.report.page import write_report
from follower.report.stand_log import Shown, StandLog
from follower.report.summary import Rehearsed

# A stand moves on some seconds into the next piece, or when the player notices that it has not.
_BEFORE_S = 60.0


def follow_again(playing: Playing) -> StandLog:
    """What the stand showed. A recorded run is followed with its own settings and commands."""
    plans, stand = playing.plans_as_recorded(), StandLog()
    with ExitStack() as stack:
        source, progress = playing.source(stack), stack.enter_context(Console().task("Following"))
        followers = [plan.follower(source.rate) for plan in plans]
        session = Session(SetList([plan.piece for plan in plans], followers), source.rate)
        for step in source.steps():
            if step is not None:
                stand.send(session.take(step))
            if source.seconds:
                progress(min(stand.time / source.seconds, 1.0))
    return stand


def align_pieces(playing: Playing, stand: StandLog) -> Iterator[tuple[int, Alignment]]:
    """Each piece that came up on the stand, by its index, aligned with that stretch of the playing."""
    for index, shown in sorted(stand.pieces.items()):
        if len(times := shown.positions.times) or len(stand.pieces) == 1:
            start, end = (max(times[0] - _BEFORE_S, 0.0), times[-1]) if len(times) else (0.0, 0.0)
            plan = playing.plans[index]
            with Console().task(f"Aligning {plan.piece.score.title}") as progress:
                alignment = playing.align(plan, progress, (float(start), float(end)))
            yield index, alignment


def report(
    path: Path, playing: Playing, stand: StandLog, alignments: Mapping[int, Alignment], live: bool
) -> None:
    """`live` says that the stand's log is that of a recorded run, and not of a simulation."""
    first = playing.first_piece
    pieces = [
        Rehearsed(playing.plans[index].piece, alignment, stand.pieces.get(first + index, Shown()))
        for index, alignment in alignments.items()
    ]
    progress = partial(Console().progress, f"Writing {path}")
    write_report(path, pieces, playing.sound, playing.path.name, live, progress)
