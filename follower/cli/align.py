"""Align a whole recording with its score, looking ahead. A folder needs no SCORE."""

from argparse import ArgumentParser, Namespace
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from follower._support.messages import printable, reason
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

    playing = Playing(arguments, picks_a_piece=True)
    outputs: list[review.Output] = [("labels", path) for path in arguments.labels]
    outputs += [("notes", arguments.notes), ("midi", arguments.midi), ("stereo", arguments.stereo)]
    afterwards, plan = review.Review(arguments, playing, outputs), playing.plans[0]
    if len(playing.plans) > 1:
        return _align_set_list(playing, afterwards, outputs)
    if arguments.stereo:
        from follower.exports.stereo import stereo_format, write_stereo

        stereo_format(arguments.stereo)

    with review.keeping_json_clean(arguments):
        playing.announce()
        console = Console()
        for pdf, pages in plan.piece.pdfs[:1]:
            if pages.warning:
                console.note(f"{pdf}: {pages.warning}")
        with console.task("Aligning") as progress:
            alignment = playing.align(plan, progress)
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
        if arguments.report:
            from follower.cli.reporting import follow_again

            afterwards.report(follow_again(playing), {0: alignment})
    return afterwards.measure(log)


def _align_set_list(playing: Playing, afterwards: review.Review, outputs: list[review.Output]) -> int:
    from follower.cli.reporting import align_pieces, follow_again
    from follower.report.summary import outline

    for kind, path in [*outputs, ("trace", playing.settings.output.trace)]:
        if path:
            raise review.for_one_piece(kind, playing)
    playing.announce()
    alignments = dict(align_pieces(playing, stand := follow_again(playing)))
    with suppress(BrokenPipeError):
        for alignment in alignments.values():
            for line in printable(alignment.score.title), *outline(alignment):
                Console().say(line)
    afterwards.report(stand, alignments)
    return 0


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
    from follower.cli.playing import align_plan

    return _follow(align_plan(plan, audio), plan)
