"""The folder of a recorded run: its scores, its audio, and a journal of all its other steps, MIDI too."""

import json
import shutil
import struct
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from follower._support.files import read_text
from follower._support.messages import reason
from follower.config.reading import Fields, read_table
from follower.config.schema import as_table
from follower.config.settings import PieceSettings
from follower.daemon.midi_journal import Clock, Entry, Received, entries_of, steps_of
from follower.daemon.pieces import Plan
from follower.daemon.steps import Lost, Opened, Step, Tick
from follower.errors import FollowerError
from follower.events import (
    ChoosePiece,
    FireCue,
    GoTo,
    LookAt,
    MuteCues,
    NextPage,
    Notice,
    Pause,
    PreviousPage,
    Resume,
    TurnPiece,
    TurnSpread,
    TurnTo,
)
from follower.inputs.midi_block import MIDI_RATE, MidiBlock
from follower.inputs.recording import Recording, Samples
from follower.pages.maps.choosing import page_names
from follower.score.printed import page_files

VERSION = 1
JOURNAL = "journal.jsonl"
MAX_AUDIO_BYTES = 2**30  # in one file; a WAV header cannot count past four times this
_HEADER_BYTES = 44
_STAMP = "%Y-%m-%d-%H%M%S"  # a new folder's name, in local time

# The name of each step in the journal, and the types of its values.
_KINDS: dict[str, tuple[type, tuple[type, ...]]] = {
    "open": (Opened, (int, int)),
    "lost": (Lost, ()),
    "tick": (Tick, ()),
    "midi": (Received, (int, int, int)),
    "clock": (Clock, ()),
    "notice": (Notice, (str,)),
    "goto": (GoTo, (str,)),
    "next": (NextPage, ()),
    "previous": (PreviousPage, ()),
    "page": (TurnTo, (int,)),
    "spread": (TurnSpread, (int, int)),
    "look": (LookAt, (int, int)),
    "pause": (Pause, ()),
    "resume": (Resume, ()),
    "piece": (ChoosePiece, (str,)),
    "past": (TurnPiece, (int,)),
    "go": (FireCue, (str,)),
    "mute": (MuteCues, (bool,)),
}
_NAMES = {kind: name for name, (kind, _) in _KINDS.items()}


def _audio_name(number: int) -> str:
    return f"audio-{number:03d}.wav"


class Recorder:
    """Flushes each step, so that a kill loses only what had not reached it yet."""

    def __init__(self, parent: Path, plans: Sequence[Plan]) -> None:
        self._audio: BinaryIO | None = None
        self._form = Opened(0, 0)
        self._files = self._samples = 0
        self._broken = False
        try:
            self.folder = _new_folder(parent)
            pieces = [self._keep(number, plan) for number, plan in enumerate(plans, 1)]
            self._journal = (self.folder / JOURNAL).open("xb")
            made = datetime.now(UTC).isoformat()
            self._write({"format": "follower run", "version": VERSION, "made": made, "pieces": pieces})
        except OSError as error:
            raise FollowerError(f"cannot record in {parent}: {reason(error)}") from None

    def send(self, steps: Sequence[Step]) -> None:
        """After a failure nothing more is written: a recording with a hole would replay wrongly."""
        if self._broken:
            return
        self._broken = True
        for step in steps:
            if isinstance(step, np.ndarray):
                self._write_audio(step)
            elif isinstance(step, MidiBlock):
                self._write_midi(step)
            else:
                self._write_step(step)
        self._broken = False

    def close(self) -> None:
        with self._journal:
            if self._audio:
                self._audio.close()
            elif self._form.rate == MIDI_RATE:
                if not self._broken:
                    self._write_step(Clock())
            else:  # the run never began
                shutil.rmtree(self.folder)

    def _keep(self, number: int, plan: Plan) -> Fields:
        """Copy a piece's files, and return its settings. Taught pages are listed, as their map may change."""
        score, pdf = self._copy(plan.piece.path, f"score-{number}"), plan.piece.pdf
        kept = replace(
            plan.settings,
            score=score,
            reference=plan.settings.reference and self._copy(plan.settings.reference, f"reference-{number}"),
            title=plan.piece.score.title,
            pages=page_names(plan.piece.pages),
            pdfs=(self._copy(pdf, f"pages-{number}"),) if pdf and pdf != plan.piece.path else (),
        )
        return as_table(kept)

    def _copy(self, path: Path, stem: str) -> Path:
        if path.is_dir():
            (self.folder / stem).mkdir()
            for image in page_files(path):
                shutil.copyfile(image, self.folder / stem / image.name)
            return Path(stem)
        return Path(shutil.copyfile(path, self.folder / f"{stem}{path.suffix}").name)

    def _write(self, entry: dict[str, object]) -> None:
        self._journal.write(json.dumps(entry).encode() + b"\n")
        self._journal.flush()

    def _write_step(self, step: Any) -> None:
        opens_audio = isinstance(step, Opened) and step.rate != MIDI_RATE
        if opens_audio:
            if self._audio:
                self._audio.close()
            self._files += 1
            self._audio = (self.folder / _audio_name(self._files)).open("xb")
        self._write_entry(self._samples, step)
        if isinstance(step, Opened):
            self._form, self._samples = step, 0
        if opens_audio:
            self._write_audio(np.empty((0, step.channels), np.float32))

    def _write_entry(self, at: int, step: Any) -> None:
        values = (step.bars.start, step.bars.stop) if isinstance(step, LookAt) else astuple(step)
        self._write({"at": at, "step": _NAMES[type(step)], "values": values})

    def _write_midi(self, block: MidiBlock) -> None:
        for at, entry in entries_of(block, self._samples):
            self._write_entry(at, entry)
        self._samples += block.ticks

    def _write_audio(self, samples: Samples) -> None:
        rate, channels = self._form.rate, self._form.channels
        if self._samples * channels * 4 >= MAX_AUDIO_BYTES:
            self._write_step(self._form)
        assert self._audio
        self._samples += len(samples)
        size = self._samples * channels * 4
        form = struct.pack("<IHHIIHH", 16, 3, channels, rate, rate * channels * 4, channels * 4, 32)
        header = b"RIFF%bWAVEfmt %bdata%b" % (struct.pack("<I", size + 36), form, struct.pack("<I", size))
        # The header follows the data, so it never promises more than the file holds.
        self._audio.seek(_HEADER_BYTES + size - samples.nbytes)
        self._audio.write(samples.astype("<f4", copy=False).tobytes())
        self._audio.seek(0)
        self._audio.write(header)
        self._audio.flush()


def _new_folder(parent: Path) -> Path:
    parent.mkdir(parents=True, exist_ok=True)
    stamp = time.strftime(_STAMP)
    for attempt in count(1):
        folder = parent / (f"{stamp}-{attempt:02d}" if attempt > 1 else stamp)
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


class RecordedRun:
    """A source of the steps of a run. Given the folder that --record was given, it takes the latest run."""

    def __init__(self, folder: Path) -> None:
        if not (folder / JOURNAL).exists():
            if not (runs := sorted(journal.parent for journal in folder.glob(f"*/{JOURNAL}"))):
                raise FollowerError(f"{folder} is a folder, and holds no run kept by --record")
            folder = max(reversed(runs), key=_when_made)
        self.folder, path = folder, folder / JOURNAL
        try:
            # What follows the last line end was cut off by a kill.
            head, *entries = map(json.loads, read_text(path).split("\n")[:-1])
            if head["version"] != VERSION:
                raise FollowerError(
                    f"{path} has version {head['version']}, and this follower reads {VERSION}"
                )
            self.pieces = [read_table(piece, [PieceSettings], path) for piece in head["pieces"]]
            self._entries = [(int(entry["at"]), _step(entry["step"], entry["values"])) for entry in entries]
            self.midi = _midi_steps(self._entries)
        except FollowerError:
            raise
        except ValueError, KeyError, TypeError, RecursionError:
            raise FollowerError(f"{path} is damaged, or is not the journal of a run") from None
        self.audio_files: list[Path] = []
        if self.midi:
            self.rate = MIDI_RATE
            self.seconds = sum(step.ticks for step in self.midi if isinstance(step, MidiBlock)) / MIDI_RATE
        else:
            self._find_audio()

    def steps(self) -> Iterator[Step]:
        return iter(self.midi) if self.midi else self._audio_steps()

    def _find_audio(self) -> None:
        folder, files = self.folder, sum(isinstance(step, Opened) for _, step in self._entries)
        self.audio_files = [folder / _audio_name(number) for number in range(1, files + 1)]
        if self.audio_files and not _has_audio(self.audio_files[-1]):  # a kill came just as it began
            self.audio_files.pop()
        if not self.audio_files:
            raise FollowerError(f"{folder} holds no audio")
        self.seconds = 0.0
        for file in reversed(self.audio_files):
            if not _has_audio(file):
                raise FollowerError(f"{file} is missing or empty")
            with Recording(file) as audio:
                self.rate, self.seconds = audio.rate, self.seconds + audio.seconds

    def _audio_steps(self) -> Iterator[Step]:
        files, position = iter(self.audio_files), 0
        blocks: Iterator[Samples] = iter(())
        rest: Samples | None = None
        for at, step in self._entries:
            while position < at:
                if (rest := next(blocks, None) if rest is None or not len(rest) else rest) is None:
                    return  # a kill came between the journal and the audio
                yield (part := rest[: at - position])
                rest, position = rest[len(part) :], position + len(part)
            assert not isinstance(step, Received | Clock)
            yield step
            if isinstance(step, Opened):
                blocks, rest, position = _blocks(next(files, None)), None, 0
        if rest is not None:
            yield rest
        yield from blocks


def _midi_steps(entries: list[Entry]) -> list[Step]:
    """All the steps of a run on a keyboard, and none of one with sound."""
    rates = {step.rate for _, step in entries if isinstance(step, Opened)}
    if rates == {MIDI_RATE}:
        return list(steps_of(entries))
    if any(isinstance(step, Received | Clock) for _, step in entries):
        raise ValueError(rates)
    return []


def _when_made(folder: Path) -> float:
    """By its journal. Where that does not say, by the name that it was given, or else by its files."""
    with (
        suppress(OSError, ValueError, KeyError, TypeError, RecursionError),
        (folder / JOURNAL).open("rb") as file,
    ):
        return datetime.fromisoformat(json.loads(file.readline())["made"]).timestamp()
    with suppress(ValueError):
        return time.mktime(time.strptime(folder.name[: len(time.strftime(_STAMP))], _STAMP))
    return min(file.lstat().st_mtime for file in (folder / JOURNAL, *folder.glob("audio-*.wav")))


def _has_audio(path: Path) -> bool:
    return path.exists() and path.stat().st_size > _HEADER_BYTES


def _blocks(path: Path | None) -> Iterator[Samples]:
    if path:
        with Recording(path) as audio:
            yield from audio.blocks()


def _step(name: str, values: list[Any]) -> Step | Received | Clock:
    kind, types = _KINDS[name]
    if tuple(map(type, values)) != types:
        raise ValueError(name)
    step: Step | Received | Clock = LookAt(range(*values)) if kind is LookAt else kind(*values)
    return step
