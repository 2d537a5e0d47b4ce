"""Set lists, movements, verses and a technician's commands, from steps to events."""

import random
import signal
from dataclasses import replace
from pathlib import Path

import mido
import numpy as np
import pytest
from notation import ending, musicxml, note, words
from rig import MINUET, RATE, Receiver, SoundServer, ended, free_port, needs, packet, played, send
from viewer_kit import write_suite

from follower.config.settings import CueSettings, PieceSettings
from follower.daemon.pieces import plan_piece
from follower.daemon.session import Session
from follower.daemon.setlist import SetList
from follower.daemon.steps import Opened
from follower.errors import FollowerError
from follower.events import (
    BarChanged,
    ChoosePiece,
    CueReached,
    CuesAhead,
    FireCue,
    GoTo,
    KeyHeard,
    MuteCues,
    NextPage,
    PageChanged,
    PieceChanged,
    PreviousPage,
    TurnPiece,
    TurnTo,
)
from follower.score.movements import movements_of
from follower.score.route import played_order

FIRST = PieceSettings(Path(MINUET), repeats="none")
OPENING = (CueSettings("1", name="lights"),)


def write_tune(path, seed):
    choose, track = random.Random(seed).choice, mido.MidiTrack()
    for _ in range(32):
        chord = choose(range(40, 56)), choose(range(60, 82))
        track += [mido.Message("note_on", note=pitch, velocity=80) for pitch in chord]
        track += [mido.Message("note_off", note=pitch, time=480 * (pitch == chord[0])) for pitch in chord]
    mido.MidiFile(tracks=[track], ticks_per_beat=480).save(path)
    return path


@pytest.fixture(scope="module")
def tunes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tunes")
    return [PieceSettings(write_tune(folder / f"{seed}.mid", seed), cues=OPENING) for seed in range(4)]


def sound(piece, **how):
    return played(str(piece.score), **how)[:, None]


def silence(seconds):
    return np.zeros((seconds * RATE, 1), np.float32)


def events_of(pieces, *steps):
    plans = [plan_piece(piece) for piece in pieces]
    session = Session(SetList([plan.piece for plan in plans], [plan.follower(RATE) for plan in plans]), RATE)
    return [event for step in (Opened(RATE, 1), *steps) for event in session.take(step)]


def only(kind, events):
    return [event for event in events if isinstance(event, kind)]


def order(events):
    return [event.index for event in only(PieceChanged, events)]


def cues(events):
    return [event.cue.name for event in only(CueReached, events)]


def test_the_next_piece_is_shown_after_the_end_and_fires_nothing_until_it_is_played(tunes):
    events = events_of([FIRST, tunes[0]], sound(FIRST), silence(4))
    assert order(events) == [0, 1] and only(PageChanged, events)[-1] == PageChanged(1)
    assert cues(events) == ["A", "B"]


def test_a_piece_that_is_played_again_after_its_end_comes_back_without_the_next_ones_cue(tunes):
    events = events_of([FIRST, tunes[0]], sound(FIRST), silence(4), sound(FIRST, first_bar=17, last_bar=28))
    assert order(events) == [0, 1, 0] and "lights" not in cues(events)


@pytest.mark.parametrize(("repeats", "seconds"), [("all", 12), ("auto", 5)])
def test_a_breath_before_a_repeat_is_not_the_end(tunes, repeats, seconds):
    piece = replace(tunes[0], verses=2) if repeats == "all" else replace(FIRST, repeats="auto")
    assert order(events_of([piece, tunes[1]], sound(piece), silence(seconds))) == [0]


@pytest.mark.parametrize("room", [24, 2])
def test_any_piece_is_found_by_ear(tunes, room, monkeypatch):
    monkeypatch.setattr("follower.daemon.setlist._MOST_CANDIDATES", room)
    events = events_of([*tunes[:3], FIRST], silence(1), sound(FIRST, last_bar=24))
    assert order(events) == [0, 3] and only(BarChanged, events)[-1].bar in (24, 25)
    assert "lights" not in cues(events)


def test_a_turn_past_the_last_page_leads_to_the_next_piece_and_back(tunes):
    steps = TurnTo(4), NextPage(), PreviousPage(), PreviousPage(), TurnPiece(1), TurnPiece(1)
    assert order(events_of([FIRST, tunes[0]], *steps)) == [0, 1, 0, 1]


def test_such_a_turn_in_the_middle_of_the_playing_is_a_slip(tunes):
    playing = sound(FIRST, first_bar=25)[: 6 * RATE]
    assert order(events_of([FIRST, tunes[0]], GoTo("25"), playing, NextPage(), TurnPiece(1))) == [0]


def test_go_fires_the_next_cue_once_and_mute_holds_back_the_rest():
    events = events_of([FIRST], FireCue("B"), FireCue("A"), FireCue("A"), sound(FIRST))
    assert cues(events) == ["A", "B"]
    assert [[cue.name for cue in each.cues] for each in only(CuesAhead, events)] == [["A", "B"], ["B"], []]
    early, late = np.split(sound(FIRST), [28 * RATE])
    assert cues(events_of([FIRST], MuteCues(True), early, MuteCues(False), late)) == ["B"]
    assert cues(events_of([FIRST], MuteCues(True), FireCue(), sound(FIRST))) == ["A"]


def test_the_key_that_is_heard_is_an_event():
    assert only(KeyHeard, events_of([FIRST], sound(FIRST, last_bar=12, transpose=-3))) == [KeyHeard(-3)]


def test_a_name_means_the_movement_that_is_being_played(tmp_path):
    suite = PieceSettings(write_suite(tmp_path / "suite.musicxml"), movement=3)
    events = events_of([suite], GoTo("5"), GoTo("2:7"), GoTo("9"), ChoosePiece("1"))
    assert [event.bar for event in only(BarChanged, events)] == [33, 37, 23, 25, 33]
    plan = plan_piece(replace(suite, movement=2, start="3", cuts=(("4", "9"),)))
    assert plan.piece.start == 19 and plan.route.cuts == (("2:4", "2:9"),)
    with pytest.raises(FollowerError, match="no movement 4: the score has 3 movements"):
        plan_piece(replace(suite, movement=4))


def test_a_movement_is_named_by_its_heading(tmp_path):
    bars = [words("I. Allegro con brio") + note(), note(), note(), note(), note(), note()]
    (path := tmp_path / "sonata.musicxml").write_text(musicxml(bars, numbers=[1, 2, 3] * 2))
    titles = [movement.title for movement in movements_of(plan_piece(PieceSettings(path)).piece.score)]
    assert titles == ["1. Allegro con brio", "Movement 2"]


START = '<barline location="left"><repeat direction="forward"/></barline>'
END = '<barline location="right"><repeat direction="backward"/></barline>'


@pytest.mark.parametrize(
    ("bars", "verses", "route"),
    [
        ([note()] * 3, 3, [1, 2, 3] * 3),
        ([note()] * 3, 1, [1, 2, 3]),
        ([note(), START + note(), note() + END], 3, [1, 2, 3, 2, 3, 2, 3]),
        ([note(), START + note(), note() + END], 1, [1, 2, 3]),
        ([note(), note(), ending("1") + note() + END, ending("2") + note()], 3, [1, 2, 3, 1, 2, 3, 1, 2, 4]),
        ([note() + END, note(), note()], 2, [1, 1, 2, 3] * 2),
    ],
)
def test_verses_are_sung_so_many_times(tmp_path, bars, verses, route):
    (path := tmp_path / "song.musicxml").write_text(musicxml(bars))
    plan = plan_piece(PieceSettings(path, verses=verses))
    spans = played_order(plan.piece.score, plan.route)
    assert [bar + 1 for start, end in spans for bar in range(int(start) // 4, int(end) // 4)] == route


@needs("pulseaudio")
def test_a_set_list_resumes_after_a_crash_and_not_after_a_stop(tunes, tmp_path, opened):
    (evening := tmp_path / "evening.toml").write_text(
        "".join(f"[[piece]]\nscore='{t.score}'\n" for t in tunes[:2])
    )
    (server := opened(SoundServer())).start()
    titles = []
    for end in (signal.SIGKILL, signal.SIGTERM, signal.SIGTERM):
        with Receiver() as receiver:
            process = server.follower(
                "listen", evening, "--osc", receiver.port, "--control", port := free_port()
            )
            receiver.wait_for("state", "waiting")
            if end is signal.SIGKILL:
                send(port, packet("/follower/piece"))
                receiver.wait_for("title", 2)
            send(port, packet("/follower/pause"))
            receiver.wait_for("state", "paused")
            ended(process, end)
            titles.append(receiver.values("title")[-1])
    assert titles == [2, 2, 1]
