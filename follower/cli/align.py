"""Align a whole recording with its score, looking ahead. A folder needs no SCORE."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from follower._support.messages import reason
from follower.cli import review
from follower.cli.options import add_settings
from follower.config.settings import OutputSettings, PieceSettings
from follower.daemon.stopping import stop_on_signals
from follower.errors import FollowerError
from follower.outputs.console import Console

if TYPE_CHECKING:
    from follower.alignment.position_log import PositionLog
    from follower.alignment.result import Alignment
    from follower.cli.playing import Playing
    from follower.daemon.pieces import Plan
    from follower.inputs.midi_block import MidiBlock

_SETTINGS = (
    "pages", "pdf", "lead", "repeats", "take", "skip", "cut", "part", "pitch", "transpose", "reference",
    "trace", "movement", "verses",
)  # fmt: skip
_POSITIONS_AT_A_TIME = 5000


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "score", metavar="SCORE", type=Path, nargs="?", help="a PDF, images, MusicXML or MIDI"
    )
    parser.add_argument("audio", metavar="AUDIO", type=Path, help=review.AUDIO_HELP)
    add_settings(parser, PieceSettings, OutputSettings, only=_SETTINGS)
    group = parser.add_argument_group("files to write")
    group.add_argument("--notes", type=Path, metavar="FILE", help="the time of each note, as CSV")
    labels = "a label for each bar: .txt for Audacity, .csv for Sonic Visualiser; may be repeated"
    group.add_argument("--labels", type=Path, action="append", default=[], metavar="FILE", help=labels)
    group.add_argument("--midi", type=Path, metavar="FILE", help="the score with the timing of the recording")
    group.add_argument("--stereo", type=Path, metavar="FILE", help="the recording left, the score right")
    review.add_review(parser)


def run(arguments: Namespace) -> int:
    if review.holds_cases(arguments):
        return review.evaluate_cases(arguments, _position_log, "notes", "labels", "midi", "stereo")
    with stop_on_signals():
        return _align_and_write(arguments)
    return review.INTERRUPTED


def _align_and_write(arguments: Namespace) -> int:
    from follower.cli.playing import Playing
    from follower.exports.tables import write_labels, write_notes
    from follower.report.summary import outline

    playing = Playing(arguments)
    outputs: list[review.Output] = [("labels", path) for path in arguments.labels]
    outputs += [("notes", arguments.notes), ("midi", arguments.midi), ("stereo", arguments.stereo)]
    afterwards, plan = review.Review(arguments, playing, outputs), playing.plans[0]
    if arguments.stereo:
        from follower.exports.stereo import stereo_format, write_stereo

        stereo_format(arguments.stereo)

    with review.keeping_json_clean(arguments):
        playing.announce()
        console = Console()
        for pdf, pages in plan.piece.pdfs[:1]:
            if pages.warning:
                console.note(f"{pdf}: {pages.warning}")
        with _in_one_piece(playing) as audio, console.task("Aligning") as progress:
            alignment = _align(plan, audio, progress)
        log = _follow(alignment, plan, playing.settings.output.trace)
        if arguments.notes:
            write_notes(arguments.notes, alignment)
        for path in arguments.labels:
            write_labels(path, alignment)
        if arguments.midi:
            from follower.exports.midi import write_midi

            write_midi(arguments.midi, alignment)
        if arguments.stereo:
            write_stereo(arguments.stereo, alignment, playing.sound, partial(console.progress, "Mixing"))
        with suppress(BrokenPipeError):
            for line in outline(alignment):
                console.say(line)
    return afterwards.finish(log, alignment)


@contextmanager
def _in_one_piece(playing: Playing) -> Iterator[Path | MidiBlock]:
    """A recorded run that is long, or that lost its input, lies in several files."""
    from follower.exports.mixdown import write_mixdown
    from follower.inputs.recording import Recording

    if playing.midi is not None:
        yield playing.midi
        return
    first, *others = playing.run.audio_files if playing.run else [playing.path]
    with Recording(first):  # a bad file is refused before numba loads
        pass
    if not others:
        yield first
        return
    with TemporaryDirectory() as folder:
        write_mixdown(whole := Path(folder, "run.w64"), playing.sound)
        yield whole


def _align(plan: Plan, audio: Path | MidiBlock, progress: Callable[[float], None] | None = None) -> Alignment:
    from follower.alignment.offline import align

    pitch, transpose = plan.settings.pitch, plan.settings.transpose
    return align(
        plan.piece.score, audio,
        route=plan.route, pitch=pitch, transpose=transpose, parts=plan.parts,
        reference=plan.earlier_take(progress), progress=progress,
    )  # fmt: skip


def _follow(alignment: Alignment, plan: Plan, trace_path: Path | None = None) -> PositionLog:
    from follower.alignment.position_log import PositionLog
    from follower.outputs.trace import Trace

    positions, log = alignment.positions(plan.piece.pages, plan.settings.lead), PositionLog()
    if not trace_path:
        return PositionLog(positions)
    try:
        with closing(Trace(trace_path, [plan.piece])) as trace:
            try:
                while batch := list(islice(positions, _POSITIONS_AT_A_TIME)):
                    trace.send(batch)
                    log.send(batch)
            except BaseException:
                trace.break_off()
                raise
    except OSError as error:
        raise FollowerError(f"cannot write {trace_path}: {reason(error)}") from None
    return log


def _position_log(plan: Plan, audio: Path) -> PositionLog:
    return _follow(_align(plan, audio), plan)
