"""A MIDI file as the performance, and a run on a keyboard as it is recorded."""

import json
from contextlib import closing
from pathlib import Path

import mido
import numpy as np
import pytest
import soundfile
from midi_kit import PEDAL, block_of, messages_of, performance, write_take
from rig import MINUET, ended, needs, pages_of, rows_of, start_follower

from follower import MidiBlock, MidiRecording
from follower.config.settings import PieceSettings
from follower.daemon.journal import JOURNAL, RecordedRun, Recorder
from follower.daemon.pieces import plan_piece
from follower.daemon.steps import Lost, Opened
from follower.events import NextPage
from follower.exports.midi_sound import sounded_notes


@pytest.fixture
def take(tmp_path):
    return write_take(tmp_path / "take.mid", messages_of(performance(last_bar=12).notes))


def test_a_file_needs_no_synthesizer_sound_system_or_extra(take, tmp_path):
    for name in "fluidsynth", "sounddevice", "rtmidi":
        (tmp_path / f"{name}.py").write_text("raise ImportError")
    for arguments, cause in [
        (["replay", MINUET, take, "--trace", tmp_path / "t.csv"], None),
        (["listen", MINUET, "--midi-in", "piano"], 'pip install ".[midi]"'),
        (["align", MINUET, take, "--stereo", tmp_path / "s.wav"], "fluidsynth is needed"),
    ]:
        status, _, err = ended(start_follower(*arguments, cwd=tmp_path))  # `python -m` looks there first
        assert (status == 1 and cause in err and err.count("\n") == 1) if cause else status == 0
    assert pages_of(tmp_path / "t.csv") == [1, 2]
    assert 'pip install ".[midi]"' in ended(start_follower("devices", cwd=tmp_path))[2]


@needs("ffmpeg")
def test_all_that_align_writes(command, take, tmp_path):
    names = {"notes": "n.csv", "labels": "l.txt", "midi": "m.mid", "stereo": "s.wav", "report": "r.html"}
    options = [word for option, name in names.items() for word in (f"--{option}", tmp_path / name)]
    assert command("align", MINUET, take, *options)[0] == 0
    assert len((tmp_path / "l.txt").read_text().splitlines()) == 12
    left, right = np.abs(soundfile.read(tmp_path / "s.wav")[0]).T
    assert abs(np.argmax(left > 0.02) - np.argmax(right > 0.02)) < 0.03 * 32_000
    assert (tmp_path / "r.html").stat().st_size > 80_000  # with its sound


@pytest.mark.parametrize("name", ["replay", "align"])
def test_a_case_whose_recording_is_midi(command, take, tmp_path, name):
    (tmp_path / "minuet.musicxml").write_bytes(Path(MINUET).read_bytes())
    rows = [f"{onset.time},{onset.bar},{onset.offset}" for onset in performance(last_bar=12).truth]
    (tmp_path / "truth.csv").write_text("\n".join(["time,bar,offset", *rows]))
    status, out, _ = command(name, tmp_path, "--json")
    assert status == 0 and json.loads(out)["summary"]["within_1_beat"] > 0.95


def test_a_recorded_file_replays_and_aligns_as_the_file_does(command, take, tmp_path):
    runs, first, second = tmp_path / "runs", tmp_path / "1.csv", tmp_path / "2.csv"
    assert command("replay", MINUET, take, "--record", runs, "--trace", first)[0] == 0
    status, out, err = command("replay", runs, "--trace", second)
    assert status == 0 and "Key: as written." in out + err and rows_of(first) == rows_of(second)
    assert command("align", runs)[:2] == command("align", MINUET, take)[:2]


def test_a_journal_keeps_each_tick_and_survives_a_kill_at_any_byte(command, tmp_path):
    block = block_of(messages_of(performance(last_bar=1).notes))
    steps = [
        Opened(1000, 1),
        block[:1507],
        NextPage(),
        block[1507:1999],
        Lost(),
        Opened(1000, 1),
        block[:1300],
    ]
    with closing(Recorder(tmp_path, [plan_piece(PieceSettings(Path(MINUET)))])) as recorder:
        recorder.send(steps)
    assert RecordedRun(tmp_path).midi == steps
    journal = recorder.folder / JOURNAL
    whole = journal.read_text()
    lengths = []
    for end in range(whole.index('"midi"'), len(whole), 13):
        journal.write_text(whole[:end])
        lengths.append(RecordedRun(tmp_path).seconds)
    assert lengths == sorted(lengths) and lengths[-1] > 2
    for old, new in ('"at": 1507', '"at": 7'), ("[144,", "[999,"), ("[1000, 1]", "[8000, 1]"):
        journal.write_text(whole.replace(old, new))
        status, _, err = command("replay", tmp_path)
        assert status == 1 and "is damaged" in err


def test_tempo_changes_in_any_track_and_frames_of_film_set_the_time(tmp_path):
    notes = mido.MidiTrack(mido.Message("note_on", note=60, time=100) for _ in range(3))
    tempos = mido.MidiTrack([mido.MetaMessage("set_tempo", tempo=250_000, time=150)])
    for division, expected in (100, [500, 875, 1125]), (-25 * 256 + 40, [100, 200, 300]):
        mido.MidiFile(tracks=[notes, tempos], ticks_per_beat=division).save(path := tmp_path / "t.mid")
        assert [message[0] for message in MidiRecording(path).whole().messages] == expected


def test_the_pedal_lengthens_the_notes_that_are_played_back():
    messages = [(0, 0x90, 60, 80), (50, 0xB0, PEDAL, 127), (100, 0x80, 60, 0), (700, 0xB0, PEDAL, 0)]
    notes = sounded_notes(MidiBlock(1000, [*messages, (800, 0x90, 62, 9)]))
    assert [note[:4] for note in notes] == [(0, 0.7, 60, 80), (0.8, 1, 62, 9)]


def test_files_that_cannot_be_followed(command, take, tmp_path):
    (tmp_path / "cut.mid").write_bytes(take.read_bytes()[:200])
    (tmp_path / "text.mid").write_text("la la la")
    write_take(tmp_path / "drums.mid", [(0, 0x99, 36, 90)])
    write_take(tmp_path / "long.mid", [(10**8, 0x90, 60, 90)])
    causes = {
        "cut": "cut short",
        "text": "not a MIDI",
        "drums": "no pitched",
        "long": "24 h",
        "no": "cannot read",
    }
    for name, cause in causes.items():
        for verb in "replay", "align":
            status, _, err = command(verb, MINUET, tmp_path / f"{name}.mid")
            assert status == 1 and cause in err and err.count("\n") == 1
    assert "needs a recording of sound" in command("replay", MINUET, take, "--reference", take)[2]
    assert "give only one" in command("listen", MINUET, "--midi-in", "a", "--device", "b")[2]
