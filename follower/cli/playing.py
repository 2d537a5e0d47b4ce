"""What `replay` and `align` are given to listen to: an audio or MIDI file, or a run kept by --record."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from follower.cli.options import given_options, settings_from
from follower.daemon.journal import RecordedRun
from follower.daemon.midi_journal import as_one_block
from follower.daemon.pieces import plan_run
from follower.daemon.viewing import Viewing
from follower.errors import FollowerError
from follower.inputs.midi_block import MidiBlock
from follower.inputs.midi_recording import MidiRecording, is_midi
from follower.inputs.recording import Recording, Samples
from follower.outputs.console import Console
from follower.score.printed import Progress


class Playing:
    """Reads the settings and the scores too, since a recorded run brings its own.

    With a `stack` that closes it, a viewer may open while pages are read.
    """

    def __init__(self, arguments: Namespace, stack: ExitStack | None = None) -> None:
        self.path: Path = arguments.audio
        self.run = RecordedRun(self.path) if self.path.is_dir() else None
        if not (self.run or arguments.score or arguments.config):
            raise FollowerError("this needs a score and a recording, in that order")
        self.settings = settings_from(arguments, arguments.score, self.run.pieces if self.run else ())
        if self.run and "record" not in given_options(arguments):  # the config is the one that recorded it
            self.settings = replace(self.settings, output=replace(self.settings.output, record=None))
        self.files = list(self.run.folder.iterdir()) if self.run else [self.path]
        self.realtime = bool(vars(arguments).get("realtime")) or self.settings.output.wants_viewer
        self.viewing = Viewing(self.settings.output)
        progress: Progress = Console().reading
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
