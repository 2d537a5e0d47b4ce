"""Following the keys and pedals of a keyboard."""

import random

import numpy as np
import pytest
from midi_kit import PEDAL, block_of, messages_of, performance
from rig import MINUET, changes

from follower import Follower, FollowerError, MidiBlock, State, align, load_score

SCORE = load_score(MINUET)


def follow(block):
    return Follower(SCORE, midi=True).feed(block)


def share_on_time(positions, truth):
    """Of the onsets: the position was short of each 50 ms before it, and had reached it 60 ms after."""
    places = np.array([position.quarters for position in positions], float)
    times, quarters = np.array([onset[:2] for onset in truth]).T
    before, after = (places[((times + lag) * 50).astype(int) - 1] for lag in (-0.05, 0.06))
    return np.mean((before < quarters - 1e-3) & (after >= quarters - 1e-3) & (after < quarters + 1))


def test_a_performance_is_followed_to_the_note():
    played = performance()
    positions = follow(block_of(messages_of(played.notes)))
    assert share_on_time(positions, played.truth) > 0.97
    assert changes(position.page for position in positions) == [1, 2, 3, 4]


def test_wrong_notes_rolled_chords_and_a_pedal_that_blurs_whole_bars():
    played = performance(slips=0.08)
    rolled = [note._replace(start_s=note.start_s + max(note.pitch - 50, 0) * 0.0015) for note in played.notes]
    downbeats = [int(onset.time * 1000) for onset in played.truth if not onset.offset]
    pedal = [(tick + lag, 0xB0, PEDAL, value) for tick in downbeats for lag, value in ((0, 0), (90, 127))]
    positions = follow(block_of(messages_of(rolled) + pedal))
    near = [
        abs((positions[int(time * 50) + 5].quarters or 0) - place) < 1 for time, place, *_ in played.truth
    ]
    assert np.mean(near) > 0.97
    assert changes(position.page for position in positions) == [1, 2, 3, 4]


def test_a_restart_on_an_earlier_page():
    first = performance(last_bar=29)
    again = performance(first_bar=17, last_bar=20, begin=first.notes[-1].end_s + 4)
    positions = follow(block_of(messages_of(first.notes + again.notes)))
    assert positions[int(again.truth[0].time * 50) - 5].state is State.WAITING
    assert changes(position.page for position in positions) == [1, 2, 3, 4, 3]


def test_a_semitone_is_a_transposition_and_never_a_tuning():
    follower = Follower(SCORE, midi=True)
    follower.feed(block_of(messages_of(performance(last_bar=8, transpose=-1).notes)))
    assert (follower.pitch, follower.transpose) == (440, -1)


@pytest.mark.parametrize("seed", range(3))
def test_any_cuts_a_layered_sound_and_drums_change_nothing(seed):
    messages, chance = messages_of(performance(seed, last_bar=10).notes), random.Random(seed)
    plain = block_of(messages)
    layer = [(tick, status + 1, *data) for tick, status, *data in messages]
    drums = [(tick, 0x99, 76, 127) for tick in range(0, plain.ticks, 333)]
    rest = MidiBlock(plain.ticks, sorted(messages + layer + drums, key=lambda message: message[0]))
    follower, positions = Follower(SCORE, midi=True), []
    while len(rest):
        cut = chance.choice((0, 1, 7, 20, 333, 2500))
        positions += follower.feed(rest[:cut])
        rest = rest[cut:]
    assert positions == follow(plain)


@pytest.mark.parametrize(
    ("before", "while_down", "rings"),
    [
        ([], [], False),
        ([(0xB0, PEDAL, 127)], [], True),
        ([(0xB1, PEDAL, 127)], [], False),  # another channel's
        ([(0xB0, PEDAL, 127)], [(0xB0, 121, 0)], False),  # all controllers are reset
        ([], [(0xB0, 66, 127)], True),
        ([(0xB0, 66, 127)], [(0xB0, 66, 120)], False),  # sostenuto catches only keys that were down
    ],
)
def test_the_level_shows_what_a_pedal_holds(before, while_down, rings):
    messages = [*before, (0x90, 60, 127), *while_down, (0x90, 60, 0)]
    positions = follow(MidiBlock(2000, [(20 * index, *data) for index, data in enumerate(messages)]))
    assert positions[len(before)].level == -10
    assert positions[-1].level > -30 if rings else positions[-1].level == -120


def test_alignment_finds_each_onset():
    played = performance(slips=0)
    (take,) = align(SCORE, block_of(messages_of(played.notes))).takes
    errors = take.times - [onset.time for onset in played.truth]
    assert np.abs(errors).max() < 0.04 and abs(np.median(errors)) < 0.006


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        (np.zeros(100), "takes a MidiBlock"),
        (MidiBlock(-1), "whole number of milliseconds"),
        (MidiBlock(20, [(0, 0x90, 200, 1)]), "four whole numbers"),
        (MidiBlock(20, [(0.5, 0x90, 60, 1)]), "four whole numbers"),
        (MidiBlock(20, [(0x90, 60, 1)]), "four whole numbers"),
        (MidiBlock(20, [(20, 0x90, 60, 1)]), "within their 20 ms"),
        (MidiBlock(20, [(5, 0x90, 60, 1), (4, 0x90, 62, 1)]), "in order"),
    ],
)
def test_a_wrong_block_is_refused(block, cause):
    with pytest.raises(FollowerError, match=cause):
        follow(block)
