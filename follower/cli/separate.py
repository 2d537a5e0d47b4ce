"""Write one part of a recording alone, or the recording without it. A folder needs no SCORE."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from follower._support.files import check_outputs
from follower._support.messages import counted
from follower.cli import review
from follower.cli.options import add_settings
from follower.config.settings import PieceSettings
from follower.daemon.stopping import stop_on_signals
from follower.errors import FollowerError
from follower.outputs.console import Console

if TYPE_CHECKING:
    from follower.cli.playing import Playing

_SETTINGS = ("repeats", "take", "skip", "cut", "part", "pitch", "transpose", "reference")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("score", metavar="SCORE", type=Path, nargs="?", help="the score of all who play")
    parser.add_argument(
        "audio", metavar="AUDIO", type=Path, help="an audio file, or a folder kept by --record"
    )
    group = parser.add_argument_group("what to write")
    keep = "this part alone: its name or number, or a hand, as in piano:left; may be repeated"
    group.add_argument("--keep", action="append", metavar="PART", help=keep)
    group.add_argument("--mute", action="append", metavar="PART", help="all but this part; may be repeated")
    group.add_argument("--out", type=Path, required=True, metavar="FILE", help="WAV, FLAC, AIFF, Ogg or MP3")
    group.add_argument("--force", action="store_true", help="replace a file that follower did not write")
    add_settings(parser, PieceSettings, only=_SETTINGS)
    parser.set_defaults(report=None)


def run(arguments: Namespace) -> int:
    if bool(arguments.keep) == bool(arguments.mute):
        raise FollowerError("give either --keep PART or --mute PART")
    with stop_on_signals():
        _separate(arguments)
        return 0
    return review.INTERRUPTED


def _separate(arguments: Namespace) -> None:
    from follower.cli.playing import Playing
    from follower.daemon.pieces import inputs_of
    from follower.inputs.recording import Recording
    from follower.separation.output import AudioOutput
    from follower.separation.sources import find_sources

    playing, console = Playing(arguments), Console()
    if len(playing.plans) > 1:
        raise FollowerError("separating takes one piece, not a set list: name its score")
    if playing.midi is not None:
        raise FollowerError(f"{playing.path} is MIDI, and has no sound to separate")
    plan, out = playing.plans[0], arguments.out
    score, settings = plan.piece.score, plan.settings
    find_sources(score, arguments.keep or arguments.mute)  # a wrong name is refused before the work
    check_outputs([out], [*inputs_of(playing.settings), *playing.files])
    review.check_writable(out, "out", arguments.force)
    playing.announce()
    with _as_one_file(playing) as audio:
        with Recording(audio) as recording:
            output = AudioOutput(out, recording.rate, recording.channels, recording.seconds)
        with console.task("Aligning") as progress:
            from follower.alignment.offline import align

            alignment = align(
                score, audio,
                route=plan.route, pitch=settings.pitch, transpose=settings.transpose, parts=plan.parts,
                reference=plan.earlier_take(progress), progress=progress,
            )  # fmt: skip
        with console.task("Separating") as progress:
            from follower.separation.separate import separate

            keep, mute = arguments.keep, arguments.mute
            blocks = separate(score, audio, keep=keep, mute=mute, alignment=alignment, progress=progress)
            clipped = output.write(blocks)
    if clipped:
        console.note(f"{counted(clipped, 'sample')} of {out} had to be clipped. A .wav file would keep them.")
    heard = sum(take.end - take.times[0] for take in alignment.takes)
    console.say(
        f"Wrote {out}. The score was heard in {heard:.0f} of {alignment.duration:.0f} s; "
        f"the rest is {'silent' if keep else 'as it was'}."
    )


@contextmanager
def _as_one_file(playing: Playing) -> Iterator[Path]:
    """A recorded run that is long, or that lost its input, lies in several."""
    from follower.separation.output import join_files

    files = playing.run.audio_files if playing.run else [playing.path]
    if len(files) == 1:
        yield files[0]
        return
    with TemporaryDirectory() as folder:
        join_files(files, whole := Path(folder, "run.w64"))
        yield whole
