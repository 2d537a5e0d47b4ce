"""More or less sounds than is written, or in another octave: nothing is told."""

import random
from dataclasses import replace

import numpy as np
import pytest
from following import MAJOR, RATE, FollowedRun, sound_of, tune

from follower.score.model import Harmony, Note, Part

PLAYERS = (("Flute", 73, 23), ("Oboe", 68, 19), ("Viola", 41, 14), ("Bassoon", 70, 7))


def quartet(bars=16, seed=0):
    chance, notes = random.Random(seed), []
    for part, (_, _, middle) in enumerate(PLAYERS):
        place, step = 0.0, middle
        while place < 4 * bars:
            length = min(chance.choice((0.5, 1, 1, 2)), 4 - place % 4)
            notes.append(Note(place, length, MAJOR[step], part))
            place, step = (
                place + length,
                middle + chance.choice([s for s in range(-3, 4) if middle + s != step]),
            )
    parts = tuple(Part(name, program) for name, program, _ in PLAYERS)
    return replace(tune(range(bars)), parts=parts, notes=tuple(sorted(notes, key=lambda note: note.start)))


def only(score, keep):
    return replace(score, notes=tuple(filter(keep, score.notes)))


QUARTET = quartet()


@pytest.mark.parametrize(
    ("parts", "name"), [((2,), "Viola"), ((1, 2), "Oboe and Viola"), (range(4), "all that is written")]
)
def test_it_follows_and_names_those_who_play(parts, name):
    run = FollowedRun(QUARTET)
    assert run.play(only(QUARTET, lambda note: note.part in parts), after=3) > 0.95
    assert (run.turns, run.follower.hearing) == ([1, 2, 3, 4], name)


def test_the_players_may_change():
    run = FollowedRun(QUARTET)
    assert run.play(only(QUARTET, lambda note: note.part == (0 if note.start < 32 else 3)), after=3) > 0.85
    assert (run.turns, run.follower.hearing) == ([1, 2, 3, 4], "Bassoon")


@pytest.mark.parametrize("part", [0, 2])
def test_one_part_is_followed_among_the_others_and_its_page_turns_in_a_rest(part):
    def plays(note):
        return note.part != part or not 36 <= note.start < 52

    run = FollowedRun(only(QUARTET, lambda note: note.part == part and plays(note)))
    assert run.play(only(QUARTET, plays), after=4, tempo=110) > 0.85
    assert (run.turns, run.follower.hearing) == ([1, 2, 3, 4], "more than is written")
    assert 40 < next(row.quarters for row in run.positions if row.page == 4) < 48


def test_one_part_turns_no_page_for_another_quartet():
    run = FollowedRun(only(QUARTET, lambda note: note.part == 2))
    for seed in range(1, 7):
        run.hear(sound_of(quartet(seed=seed), begin=0)[0][:-RATE])
    assert run.turns == [1]


@pytest.mark.parametrize("semitones", [-12, -16, -24, 12])
def test_a_line_is_found_in_another_octave_and_key(semitones):
    run = FollowedRun(only(QUARTET, lambda note: note.part == 0))
    assert run.play(transpose=semitones, after=4) > 0.9
    assert run.follower.transpose == semitones


def test_a_tune_may_change_its_octave_with_each_phrase():
    line = only(QUARTET, lambda note: note.part == 0)
    moved = tuple(replace(note, pitch=note.pitch - 12 * (int(note.start) // 16 % 2)) for note in line.notes)
    run = FollowedRun(line)
    assert run.play(replace(line, notes=moved), after=3) > 0.9
    assert run.turns == [1, 2, 3, 4]


def test_a_lead_sheet_is_followed_by_its_chords_where_the_melody_rests():
    roots = np.random.default_rng(0).choice([0, 2, 5, 7, 9], 32).tolist()
    chords = [
        Harmony(2.0 * at, 2.0, (root, (root + 7) % 12, (root + 4) % 12), root)
        for at, root in enumerate(roots)
    ]
    sheet = replace(only(QUARTET, lambda note: note.part == 0 and note.start >= 24), harmonies=tuple(chords))
    comping = [Note(c.start, c.length, 48 + pitch, 1) for c in chords for pitch in c.pitch_classes]
    notes = tuple(sorted([*sheet.notes, *comping], key=lambda note: note.start))
    run = FollowedRun(sheet)
    assert run.play(replace(sheet, parts=(sheet.parts[0], Part("Piano")), notes=notes), after=4) > 0.9
    assert run.turns == [1, 2, 3, 4]


def test_the_terminal_says_who_is_heard(command, tmp_path):
    import soundfile

    from follower import load_score
    from follower.demo import SCORE_PATH

    soundfile.write(
        take := tmp_path / "take.wav",
        sound_of(only(load_score(SCORE_PATH), lambda note: note.staff == 2), last_bar=16)[0],
        RATE,
    )
    status, _, notes = command("replay", SCORE_PATH, take)
    assert (status, notes.count("Hearing:"), "Hearing: Piano, left hand." in notes) == (0, 1, True)
