import json
import random
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from rig import MINUET, RATE, changes, played, write_encore

from follower.config.settings import CueSettings, PieceSettings
from follower.daemon import journal
from follower.daemon.pieces import plan_piece
from follower.daemon.session import Session
from follower.daemon.setlist import SetList
from follower.daemon.steps import Lost, Opened, Tick
from follower.errors import FollowerError
from follower.events import (
    BarChanged,
    ChoosePiece,
    Commanded,
    CueReached,
    CuesAhead,
    FireCue,
    GoTo,
    LookAt,
    MuteCues,
    NextPage,
    Notice,
    PageChanged,
    Pause,
    PieceChanged,
    PreviousPage,
    Refused,
    Resume,
    StateChanged,
    Status,
    TurnPiece,
    TurnSpread,
    TurnTo,
)
from follower.position import Position, State

ONE = [PieceSettings(Path(MINUET))]


@pytest.fixture(scope="module")
def evening(tmp_path_factory):
    encore = write_encore(tmp_path_factory.mktemp("evening") / "encore.mid")
    return [*ONE, PieceSettings(Path(encore), pages=("1", "7"), cues=(CueSettings("1", name="go"),))]


def sound(*arguments, **how):
    return played(*arguments, **how)[:, None]


def silence(seconds):
    return np.zeros((round(seconds * RATE), 1), np.float32)


def events_of(steps, pieces=ONE):
    plans = [plan_piece(piece) for piece in pieces]
    session = Session(SetList([plan.piece for plan in plans], [plan.follower(RATE) for plan in plans]), RATE)
    return [event for step in (Opened(RATE, 1), *steps) for event in session.take(step)]


def only(kind, events):
    return [event for event in events if isinstance(event, kind)]


def pages(events):
    return [event.page for event in only(PageChanged, events)]


def in_blocks(samples, seed):
    return np.split(samples, sorted(random.Random(seed).sample(range(len(samples)), 300)))


def test_a_performance_gives_each_bar_page_and_mark_once_and_a_status_each_second():
    events = events_of([sound()])
    assert pages(events) == [1, 2, 3, 4]
    assert {event.bar for event in only(BarChanged, events)} == set(range(1, 33))
    assert [event.cue.name for event in only(CueReached, events)] == ["A", "B"]
    assert len(only(Status, events)) == 1 + len(sound()) // RATE


def test_no_event_depends_on_the_block_size_or_on_later_audio():
    whole = events_of([sound()])
    assert events_of(in_blocks(sound(), 1)) == whole
    start = events_of([sound()[: 20 * RATE]])
    assert start == whole[: len(start)]


def test_tuning_and_transposition_are_reported():
    notices = only(Notice, events_of([sound(cents=20.0, transpose=-3)]))
    assert notices[-1].text in [
        f"Tuning: A = {hz} Hz, 3 semitones below the score." for hz in (444, 445, 446)
    ]


def test_commands_act_at_once_without_audio():
    steps = [PreviousPage(), NextPage(), GoTo("B"), NextPage(), TurnTo(99), GoTo("99"), LookAt(range(90, 99))]
    events = events_of([*steps, TurnTo(1), Pause(), Pause(), Resume()])
    assert only(PageChanged, events)[1:] == [PageChanged(*turn, True) for turn in ((2, 1), (4, 2), (1, 4))]
    assert only(BarChanged, events) == [BarChanged(25, "25")]
    assert [event.state for event in only(StateChanged, events)] == ["waiting", "paused", "waiting"]
    assert len(only(Commanded, events)) == 10
    assert Commanded(GoTo("B"), 25) in events
    assert [event.command for event in only(Refused, events)] == [GoTo("99")]
    assert "99" in only(Notice, events)[0].text


def test_nothing_says_that_it_listens_before_the_input_is_open():
    plan = plan_piece(ONE[0])
    session = Session(SetList([plan.piece], [plan.follower(RATE)]), RATE)
    assert session.take(Notice("early")) == []
    assert session.take(Opened(RATE, 1))[1:] == [
        PageChanged(1),
        StateChanged(State.WAITING),
        CuesAhead(plan.piece.cues, False),
        Status(State.WAITING, 1, 0),
        Notice("early"),
    ]


def test_a_turn_by_hand_is_not_undone():
    early, rest = np.split(sound(last_bar=12), [8 * RATE])
    assert pages(events_of([early, NextPage(), rest])) == [1, 2]


def test_next_just_after_an_automatic_turn_is_the_same_turn():
    blocks, plan = np.array_split(sound(last_bar=12), 200), plan_piece(ONE[0])
    session, events = Session(SetList([plan.piece], [plan.follower(RATE)]), RATE), []
    session.take(Opened(RATE, 1))
    while 2 not in pages(events):
        events = session.take(blocks.pop(0))
    assert [pages(session.take(NextPage())) for _ in range(2)] == [[], [3]]


def test_a_page_turned_back_stays_until_it_is_played_to_its_end():
    early, rest = np.split(sound(last_bar=10), [10 * RATE])
    events = events_of([early, PreviousPage(), rest], [PieceSettings(Path(MINUET), lead=3)])
    assert pages(events) == [1, 2, 1, 2]
    assert only(Position, events)[499].bar == 7
    assert next(position.bar for position in only(Position, events)[500:] if position.page == 2) == 9


def test_nothing_turns_or_fires_while_paused():
    events = events_of([Pause(), sound()])
    assert pages(events) == [1] and not only(CueReached, events)
    assert {position.state for position in only(Position, events)} == {State.PAUSED}


def test_the_place_and_the_time_are_kept_through_a_lost_input_and_another_rate():
    before, after = np.split(sound(last_bar=12), [9 * RATE])
    doubled = np.repeat(after, 2, axis=0).repeat(2, axis=1)
    events = events_of([before, Lost(), Tick(), Opened(2 * RATE, 2), doubled])
    assert [status for status in only(Status, events) if status.state is State.NO_INPUT] == [
        Status(State.NO_INPUT, 1, only(Position, events)[449].bar)
    ]
    assert pages(events) == [1, 2]
    assert all(b.time - a.time == pytest.approx(0.02, abs=1e-3) for a, b in pairwise(only(Position, events)))


@pytest.mark.parametrize(("last_bar", "gap"), [(None, 5), (None, 0), (12, 2)])
def test_a_set_list_moves_on_when_the_next_piece_begins(evening, last_bar, gap):
    first = np.concatenate([sound(last_bar=last_bar), silence(gap)])
    samples = np.concatenate([first, sound(str(evening[1].score), begin=0.0)])
    events = events_of([samples], evening)
    _, change = only(PieceChanged, events)
    before, after = events[: events.index(change)], events[events.index(change) :]
    assert -gap < only(Position, after)[0].time - len(first) / RATE < (8 if last_bar else 4)
    assert pages(before) == ([1, 2] if last_bar else [1, 2, 3, 4]) and pages(after) == [1, 2]
    assert last_bar or [event.cue.name for event in only(CueReached, after)] == ["go"]
    assert events_of(in_blocks(samples, 2), evening) == events


def test_a_set_list_stays_through_a_restart_and_noise(evening):
    noise = np.random.default_rng(0).normal(0, 0.05, (10 * RATE, 1)).astype(np.float32)
    steps = [sound(last_bar=30), noise, sound(first_bar=17, last_bar=30)]
    assert len(only(PieceChanged, events_of(steps, evening))) == 1


def test_a_piece_is_chosen_by_number_by_title_or_as_the_next(evening):
    events = events_of([NextPage(), *map(ChoosePiece, ["", "", "minuet", "2", "7", "1"])], evening)
    assert [event.index for event in only(PieceChanged, events)] == [0, 1, 0, 1, 0]
    assert pages(events) == [1, 2, 1, 1, 1, 1]
    assert len(only(Notice, events)) == 2


def record(folder, steps, pieces=ONE):
    recorder = journal.Recorder(folder, [plan_piece(piece) for piece in pieces])
    recorder.send([Opened(RATE, 1), *steps])
    recorder.close()
    return recorder.folder


def test_a_journal_gives_back_every_kind_of_step_at_its_sample(evening, tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "MAX_AUDIO_BYTES", 4 * RATE * 3)
    steps = in_blocks(sound(last_bar=10), 3)
    others = [
        GoTo("3"),
        NextPage(),
        PreviousPage(),
        TurnTo(2),
        TurnSpread(1, 2),
        LookAt(range(4, 8)),
        Pause(),
        Resume(),
        TurnPiece(-1),
        MuteCues(True),
        FireCue("A"),
    ]
    for index, step in enumerate([*others, Notice("é\n"), ChoosePiece("2"), Lost()]):
        steps.insert(20 * index + 20, step)
    place = next(index for index, step in enumerate(steps) if isinstance(step, Lost)) + 1
    steps[place:place] = [Tick(), Opened(RATE, 1)]
    run = journal.RecordedRun(record(tmp_path, steps, evening))
    kept = [PieceSettings(**piece) for piece in run.pieces]

    def comparable(events):
        return [event.index if isinstance(event, PieceChanged) else event for event in events]

    assert len(list(run.folder.glob("*.wav"))) > 4
    assert comparable(events_of(run.steps(), kept)) == comparable(events_of(steps, evening))


def test_a_recording_never_overwrites_another_and_the_latest_is_replayed(tmp_path):
    folders = [record(tmp_path, [silence(seconds)]) for seconds in (1, 2, 3)]
    assert [journal.RecordedRun(folder).seconds for folder in (*folders, tmp_path)] == [1, 2, 3, 3]


def test_a_journal_that_a_kill_cut_off_is_read_and_a_foreign_one_refused(tmp_path):
    path = record(tmp_path, [silence(1), NextPage(), silence(1), Pause()]) / journal.JOURNAL
    text = path.read_text()
    path.write_text(text[:-9])
    kinds = changes(type(step) for step in journal.RecordedRun(tmp_path).steps())
    assert kinds == [Opened, np.ndarray, NextPage, np.ndarray]
    for content, cause in [
        (json.dumps({"version": 2}) + "\n", "version 2"),
        ("", "damaged"),
        (text.replace('"next"', '"goto"'), "damaged"),
    ]:
        path.write_text(content)
        with pytest.raises(FollowerError, match=cause):
            journal.RecordedRun(tmp_path)
