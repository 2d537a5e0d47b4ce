"""What `replay` and `align` are given to listen to: an audio or MIDI file, or a run kept by --record."""

import filecmp
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from follower.cli.options import given_options, settings_from
from follower.config.reading import Fields, read_settings
from follower.config.schema import options_of
from follower.config.settings import PieceSettings
from follower.daemon.journal import RecordedRun
from follower.daemon.midi_journal import as_one_block
from follower.daemon.pieces import Plan, plan_run
from follower.daemon.sources import Blocks, Replayed
from follower.daemon.steps import Source
from follower.daemon.viewing import Viewing
from follower.errors import FollowerError
from follower.inputs.midi_block import MIDI_RATE, MidiBlock
from follower.inputs.midi_recording import MidiRecording, is_midi
from follower.inputs.performance import open_performance
from follower.inputs.recording import Recording, Samples
from follower.outputs.console import Console
from follower.score import printed

if TYPE_CHECKING:
    from follower.alignment.result import Alignment
    from follower.exports.mixdown import Progress
    from follower.report.clips import Clip

_ROUNDING_S = 0.1


class Playing:
    """Reads the settings and the scores too, since a recorded run brings its own.

    With a `stack` that closes it, a viewer may open while pages are read. With `picks_a_piece`, a score
    names one piece of a recorded set list.
    """

    def __init__(
        self, arguments: Namespace, stack: ExitStack | None = None, picks_a_piece: bool = False
    ) -> None:
        self.path: Path = arguments.audio
        self.run = RecordedRun(self.path) if self.path.is_dir() else None
        if not (self.run or arguments.score or arguments.config):
            raise FollowerError("this needs a score and a recording, in that order")
        recorded = self.run.pieces if self.run else []
        self.first_piece = 0  # the index in the recorded set list of the first plan
        if len(recorded) > 1 and arguments.score and picks_a_piece:
            self.first_piece = _index_of(arguments.score, recorded)
            recorded = [recorded[self.first_piece]]
        self.settings = settings_from(arguments, arguments.score, recorded)
        if self.run and "record" not in given_options(arguments):  # the config is the one that recorded it
            self.settings = replace(self.settings, output=replace(self.settings.output, record=None))
        of_piece = given_options(arguments).keys() & options_of(PieceSettings).keys()
        self.changes_the_run = bool(arguments.score or arguments.config or of_piece)
        self.files = list(self.run.folder.iterdir()) if self.run else [self.path]
        self.realtime = bool(vars(arguments).get("realtime")) or self.settings.output.wants_viewer
        self.viewing = Viewing(self.settings.output)
        progress: printed.Progress = Console().reading
        if stack and self.realtime:
            progress = stack.enter_context(closing(self.viewing)).reading(self.settings)
        self.plans = plan_run(self.settings, *self.files, progress=progress)
        if (arguments.report or vars(arguments).get("stereo")) and self.midi is not None:
            next(self.sound())  # a missing synthesizer is named now, and not after the run

    @cached_property
    def midi(self) -> MidiBlock | None:
        """All the playing, if it is MIDI."""
        if self.run:
            return as_one_block(self.run.midi) if self.run.midi else None
        return MidiRecording(self.path).whole() if is_midi(self.path) else None

    def announce(self) -> None:
        """Say which run was taken, if the folder of all runs was given."""
        if self.run and self.run.folder != self.path:
            Console().note(f"The latest run is {self.run.folder}")

    def plans_as_recorded(self) -> list[Plan]:
        """The plans of a recorded run, whatever options are given now. For a file, they are `plans`."""
        return plan_run(read_settings({}, None, None, self.run.pieces)) if self.run else self.plans

    def source(self, stack: ExitStack) -> Source:
        """Its steps from the start. `stack` closes the file."""
        if self.run:
            return Replayed(self.run)
        stack.enter_context(audio := open_performance(self.path))
        return Blocks(audio.rate, audio.channels, audio.seconds, audio.blocks())

    def align(self, plan: Plan, progress: Progress | None, span: Clip | None = None) -> Alignment:
        """Align it all, or the seconds of `span`. Times are those of the whole either way."""
        with self.in_one_piece(span) as audio:
            alignment = align_plan(plan, audio, progress)
        start = span[0] if span else 0.0
        takes = tuple(replace(t, times=t.times + start, end=t.end + start) for t in alignment.takes)
        return replace(alignment, takes=takes, duration=alignment.duration + start)

    @contextmanager
    def in_one_piece(self, span: Clip | None = None) -> Iterator[Path | MidiBlock]:
        """A recorded run that is long, or that lost its input, lies in several files."""
        from follower.exports.mixdown import write_mixdown
        from follower.report.clips import clipped

        if self.midi is not None:
            yield self.midi[round(span[0] * MIDI_RATE) : round(span[1] * MIDI_RATE)] if span else self.midi
            return
        first, *others = self.run.audio_files if self.run else [self.path]
        with Recording(first) as recording:  # a bad file is refused before numba loads
            is_whole = not span or span[1] - span[0] > recording.seconds - _ROUNDING_S > 0
        if is_whole and not others:
            yield first
            return
        with TemporaryDirectory() as folder:
            sound = partial(clipped, self.sound, [span]) if span else self.sound
            write_mixdown(whole := Path(folder, "run.w64"), sound)
            yield whole

    def sound(self) -> Iterator[tuple[int, Samples]]:
        """All its blocks from the start, each with its rate. MIDI is played on a piano."""
        if self.midi is not None:
            from follower.exports.midi_sound import midi_sound

            yield from midi_sound(self.midi)
            return
        for path in self.run.audio_files if self.run else [self.path]:
            with Recording(path) as recording:
                for block in recording.blocks():
                    yield recording.rate, block


def align_plan(plan: Plan, audio: Path | MidiBlock, progress: Progress | None = None) -> Alignment:
    from follower.alignment.offline import align

    pitch, transpose = plan.settings.pitch, plan.settings.transpose
    return align(
        plan.piece.score, audio,
        route=plan.route, pitch=pitch, transpose=transpose, parts=plan.parts,
        reference=plan.earlier_take(progress), progress=progress,
    )  # fmt: skip


def _index_of(score: Path, recorded: Sequence[Fields]) -> int:
    """The piece of a recorded set list whose copy of its score has the content of `score`."""
    for index, piece in enumerate(recorded):
        with suppress(OSError):
            if score.samefile(piece["score"]) or filecmp.cmp(score, piece["score"], shallow=False):
                return index
    copies = ", ".join(str(piece["score"]) for piece in recorded)
    raise FollowerError(f"{score} is not in this run's set list, or has changed; name one of {copies}")
