"""Wrong and missed notes, and loudness, from sound and from keys."""

import csv

import mido
import numpy as np
import pytest

from follower import align
from follower.demo.performance import perform
from follower.exports.midi import write_midi
from follower.exports.tables import write_notes
from follower.inputs.midi_block import MidiBlock
from follower.reference.synthesis import synthesize
from follower.score.route import Route

RATE = 16_000


def as_keys(notes):
    messages = [(round(1000 * n.start_s), 0x90, n.pitch, n.velocity) for n in notes]
    messages += [(round(1000 * n.end_s), 0x80, n.pitch, 0) for n in notes]
    return MidiBlock(max(messages)[0] + 500, sorted(messages))


@pytest.fixture(scope="module", params=[("sound", 0), ("keys", 0), ("sound", 3), ("keys", -2)], ids=str)
def faulty(request, minuet):
    """Bar 5's right hand is a semitone high, bar 8 has no left hand, and from bar 9 it is soft."""
    kind, key = request.param
    played = perform(minuet, 3, route=Route("none"), tempo=120, slips=0, last_bar=12)
    notes = []
    for note in played.notes:
        onset = min(played.truth, key=lambda onset: abs(onset.time - note.start_s))
        written = [n for n in minuet.notes if n.start == onset.quarters and n.pitch == note.pitch]
        place = onset.bar, written[0].staff if written else 1
        pitch = note.pitch + key + (place == (5, 1))
        if place != (8, 2):
            notes.append(note._replace(pitch=pitch, velocity=45 if onset.bar >= 9 else 95))
    if kind == "keys":
        return align(minuet, as_keys(notes))
    return align(minuet, np.concatenate(list(synthesize(notes, RATE))), RATE)


def test_the_wrong_and_the_missed_notes_are_flagged_and_no_others(faulty):
    flags = {"wrong": [], "missed": [], "right": []}
    for timed, heard in faulty.heard_notes():
        place = faulty.score.bar_at(timed.note.start), timed.note.staff
        kind = {(5, 1): "wrong", (8, 2): "missed"}.get(place, "right")
        flags[kind].append((heard.chance < 0.5, heard.instead and heard.instead - timed.note.pitch))
    assert set(flags["right"]) == {(False, None)}
    assert set(flags["missed"]) == {(True, None)}
    assert (
        flags["wrong"].count((True, 1)) >= len(flags["wrong"]) - 1 > 0
    )  # the mordent touches the right pitch


def test_the_files_carry_what_was_heard(faulty, tmp_path):
    write_notes(tmp_path / "notes.csv", faulty)
    rows = list(csv.DictReader((tmp_path / "notes.csv").read_text("utf-8-sig").splitlines()))
    assert {row["bar"] for row in rows if float(row["heard"]) < 0.5} == {"5", "8"}
    assert {(row["bar"], int(row["instead"]) - int(row["pitch"])) for row in rows if row["instead"]} == {
        ("5", 1)
    }
    write_midi(tmp_path / "played.mid", faulty)
    velocities = [m.velocity for m in mido.MidiFile(tmp_path / "played.mid") if m.type == "note_on"]
    assert np.median(velocities[:15]) > 1.35 * np.median(velocities[-15:]) > 30
