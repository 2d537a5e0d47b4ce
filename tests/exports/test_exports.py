import csv
import tracemalloc
from dataclasses import replace
from functools import partial

import mido
import numpy as np
import pretty_midi
import pytest
import soundfile

from follower.alignment.result import Alignment, Take
from follower.errors import FollowerError
from follower.evaluation.truth import read_truth
from follower.exports.midi import write_midi
from follower.exports.mixdown import mixdown
from follower.exports.stereo import write_stereo
from follower.exports.tables import write_labels, write_notes
from follower.inputs.recording import Recording
from follower.score.model import Bar, Note, Part, Score


def table(path, **how):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines(), **how))


def tiny(notes, parts=None, bar=None, **more):
    score = Score("Été", parts or (Part("A"),), (bar or Bar("1", 0, 4),), tuple(notes))
    return Alignment(score, 4, (Take(np.array([1.0, 2]), np.array([0.0, 1]), np.ones(2), 3.5),), **more)


def test_note_times_are_a_truth_file(rehearsal, minuet, tmp_path):
    write_notes(path := tmp_path / "notes.csv", rehearsal.alignment)
    assert len(table(path)) == 1 + sum((n.start < 30) + (18 <= n.start < 60) for n in minuet.notes)
    for unfolded, take in zip(read_truth(path, minuet), rehearsal.alignment.takes, strict=True):
        assert unfolded.places == pytest.approx(take.places)
        assert unfolded.times == pytest.approx(take.times, abs=0.001)


def test_notes_of_the_parts_that_play(tmp_path):
    notes = Note(0, 1, 60), Note(0, 1, 40, part=1), Note(1, 0, 64, grace=1), Note(1, 3, 62)
    write_notes(path := tmp_path / "notes.csv", replace(tiny(notes, (Part("Flûte"), Part("B"))), parts=(0,)))
    assert path.read_text("utf-8-sig").splitlines() == [
        "time,end,bar,offset,printed,take,part,pitch,grace,confidence,heard,instead",
        "1.000,2.000,1,0,1,1,Flûte,60,0,1.000,1.000,",
        "1.940,2.000,1,1,1,1,Flûte,64,1,1.000,1.000,",
        "2.000,3.500,1,1,1,1,Flûte,62,0,1.000,1.000,",
    ]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=A1", 'a,"b\n=A1', "a;=A1"])
def test_text_from_the_score_is_no_formula(text, tmp_path):
    alignment = tiny([Note(0, 1, 60)], (Part(text),), Bar(text, 0, 4, marks=(text,)))
    for write in write_notes, write_labels:
        write(path := tmp_path / "file.csv", alignment)
        assert len(table(path)) == (2 if write is write_notes else 1)
        cells = [cell for separator in ",;" for row in table(path, delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))]


def test_labels(rehearsal, tmp_path):
    write_labels(regions := tmp_path / "bars.txt", rehearsal.alignment)
    write_labels(instants := tmp_path / "bars.CSV", rehearsal.alignment)
    rows = table(regions, delimiter="\t")
    assert [int(label.split()[1]) for *_, label in rows] == [*range(1, 11), *range(7, 21)]
    assert rows[10][2].endswith("(take 2)")
    assert float(rows[10][0]) == pytest.approx(rehearsal.alignment.takes[1].times[0])
    assert rows[0][1] == rows[1][0]
    assert table(instants) == [[start, label] for start, _, label in rows]


def test_midi_has_the_timing_and_key_of_the_performance(rehearsal, tmp_path):
    write_midi(path := tmp_path / "played.mid", replace(rehearsal.alignment, transpose=-2))
    found = sorted(
        (n.pitch, n.start) for part in pretty_midi.PrettyMIDI(str(path)).instruments for n in part.notes
    )
    expected = sorted({(timed.note.pitch - 2, timed.start) for timed in rehearsal.alignment.notes()})
    assert np.array(found) == pytest.approx(np.array(expected), abs=0.001)


def test_midi_with_unisons_overlaps_and_many_parts(tmp_path):
    parts = tuple(Part(f"Скрипка {n}", 40 + n % 2) for n in range(20))
    notes = [Note(0, 1, 60), Note(0, 2, 60), *(Note(0, 1, 70, part=n) for n in range(1, 20)), Note(1, 1, 60)]
    write_midi(path := tmp_path / "played.mid", tiny(notes, parts))
    tracks = mido.MidiFile(path, charset="utf-8").tracks
    assert [track.name for track in tracks] == ["Été", *(part.name for part in parts)]
    strokes = [(message.type, message.time) for message in tracks[1] if message.type.startswith("note")]
    assert strokes == [("note_on", 1000), ("note_off", 1000), ("note_on", 0), ("note_off", 1000)]
    changes = {(m.channel, m.program) for track in tracks for m in track if m.type == "program_change"}
    assert changes == {(0, 40), (1, 41)}


def test_the_two_sides_of_the_stereo_file_sound_together(rehearsal, tmp_path):
    write_stereo(path := tmp_path / "check.flac", rehearsal.alignment, rehearsal.sound)
    samples, rate = soundfile.read(path)
    assert len(samples) / rate == pytest.approx(soundfile.info(rehearsal.audio).duration, abs=0.001)
    assert 0.5 < samples[:, 0].std() / samples[:, 1].std() < 2
    hop = rate // 100
    levels = samples[: len(samples) // hop * hop].reshape(-1, hop, 2).std(axis=1)
    left, right = np.maximum(np.diff(levels, axis=0), 0).T
    assert abs(max(range(-50, 51), key=lambda lag: left @ np.roll(right, lag))) <= 1


def test_the_score_sounds_at_the_pitch_that_was_played(tmp_path):
    alignment = tiny([Note(0, 2, 69)], (Part("Organ", 16),), pitch=405.0, transpose=12)
    write_stereo(
        path := tmp_path / "check.wav", alignment, lambda: [(8000, np.zeros((32000, 1), np.float32))]
    )
    samples, rate = soundfile.read(path)
    spectrum = abs(np.fft.rfft(samples[rate : 2 * rate, 1]))
    assert 700 + spectrum[700:1000].argmax() == pytest.approx(810, abs=4)


def test_a_long_stereo_file_is_streamed(tmp_path):
    second = np.random.default_rng(0).normal(size=(8000, 1)).astype(np.float32)
    tracemalloc.start()
    write_stereo(path := tmp_path / "check.wav", tiny([Note(0, 1, 60)]), lambda: [(8000, second)] * 200)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 4


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    (path := tmp_path / "check.wav").write_text("earlier")
    with pytest.raises(FollowerError, match="cannot read"):
        write_stereo(path, tiny([Note(0, 1, 60)]), partial(Recording, tmp_path / "gone.wav"))
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "earlier")]


@pytest.mark.parametrize("gains", [(1,), (0.01, -0.01), (0, 1), (1, 1, -1, 0)])
def test_mixing_down_survives_faint_silent_and_inverted_channels(gains):
    tone = np.sin(np.arange(8000, dtype=np.float32) / 3)
    block = np.outer(tone, np.array(gains, np.float32))
    mixed = np.concatenate(list(mixdown(lambda: [(8000, block), (16000, block)], 8000)))
    assert (len(mixed), mixed.std()) == (12000, pytest.approx(0.08, rel=0.05))
