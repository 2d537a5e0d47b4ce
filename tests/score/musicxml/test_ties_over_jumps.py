import pytest
from notation import BAR, CLOSE, ENDED, direction, ending, note, onsets, words

START, STOP = '<tie type="start"/>', '<tie type="stop"/>'
HELD, RELEASED = note("G4", 4, START), note("G4", 2, STOP) + note("A4", 2)


@pytest.mark.parametrize("first_ending", [RELEASED, note("E4", 2) + note("A4", 2)])
def test_a_note_tied_into_a_second_ending_is_not_struck(read, first_ending):
    score = read([HELD, ending(1) + first_ending, BAR + CLOSE, ending(2) + RELEASED + ENDED])
    assert onsets(score)[-2:] == [(8, 60), (14, 69)]


def test_nor_is_one_tied_on_from_there(read):
    score = read([HELD, ending(1) + RELEASED, BAR + CLOSE, ending(2) + note("G4", 4, STOP + START), RELEASED])
    assert onsets(score) == [(0, 67), (6, 69), (8, 60), (18, 69)]


def test_nor_one_tied_into_a_coda(read):
    score = read([HELD + words("To Coda"), RELEASED, BAR + words("D.C."), direction("<coda/>") + RELEASED])
    assert onsets(score) == [(0, 67), (6, 69), (8, 60), (14, 69)]


def test_a_tie_from_a_pitch_that_does_not_sound_at_the_jump_holds_nothing(read):
    score = read([note("G4", 2) + note("F4", 2), ending(1) + BAR, BAR + CLOSE, ending(2) + RELEASED + ENDED])
    assert onsets(score)[-2:] == [(12, 67), (14, 69)]
