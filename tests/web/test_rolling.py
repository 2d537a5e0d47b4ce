"""The rolling page, and what hands and feet do to pages, without a browser."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from printed_kit import MINUET_PDF, planned
from rig import MINUET
from viewer_kit import REPEAT_FROM, REPEAT_TO, piece_of, position_at, write_pdf, write_score

from follower.engraving.rows import AHEAD, LINE_OPENING, fit_rows
from follower.events import LookAt
from follower.pages.page_map import PageMap
from follower.position import Loop
from follower.web.paging.rolling import RollingPages
from follower.web.paging.sources import OwnPages
from follower.web.paging.spreads import Layout, bars_in, pages_of

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)


@pytest.fixture(scope="module")
def repeated(tmp_path_factory):
    return piece_of(
        write_score(tmp_path_factory.mktemp("r") / "s.xml", extra={5: REPEAT_FROM, 24: REPEAT_TO})
    )


class Player:
    """Plays two seconds to a bar before a rolling page."""

    def __init__(self, piece, rows, first_bars=range(1, 49, 4)):
        self.score, self.time, self.commands = piece.score, 0.0, []
        lines = pages_of(PageMap(tuple(first_bars), 48))
        self.source = RollingPages("folder", lines, rows, piece, self.commands.append, 1)

    def beat(self, bar, beat, chance=0.0, **fields):
        self.time += 0.5
        self.source.follow(
            position_at(self.score, bar, beat, time=self.time, chance=chance)._replace(**fields)
        )

    def play(self, first, last, **how):
        for beat in range(4 * first, 4 * last + 4):
            self.beat(*divmod(beat, 4), **how)
        return self.screen()

    def screen(self):
        return [row and self.source.pages[row.line].bars.start for row in self.source.rows]

    def rows_with(self, bar):
        return {
            at for at, row in enumerate(self.source.rows) if row and bar in self.source.pages[row.line].bars
        }


@seeded
@given(starts=st.sets(st.integers(1, 23)), rows=st.integers(3, 8), repeats=st.booleans())
def test_the_bar_and_the_next_are_in_view_and_never_move(repeated, starts, rows, repeats):
    player = Player(repeated, rows, (1, *(2 * start + 1 for start in sorted(starts))))
    route = [*range(1, 25), *(range(5, 25) if repeats else ()), *range(25, 49)]
    for at, (bar, following) in enumerate(pairwise(route)):
        here = player.rows_with(bar)
        for beat in range(4):
            player.beat(bar, beat, chance=0.5 if at < 24 else 0.0)
            assert player.rows_with(bar) & here
        assert player.rows_with(following)


def test_lines_are_replaced_from_the_top_once_they_are_left(repeated):
    player = Player(repeated, 3)
    assert player.play(1, 4) == [1, 5, 9]
    assert player.play(5, 5, heard=False) == [1, 5, 9]
    assert player.play(5, 8) == [13, 5, 9]
    assert player.play(9, 9) == [13, 17, 9]
    assert player.play(30, 30, sure=False) == [13, 17, 9]
    assert player.play(30, 30) == [29, 33, 37]


@pytest.mark.parametrize(("chance", "screen"), [(0.5, [21, 25, 5]), (0.99, [21, 5, 9]), (0.0, [21, 25, 29])])
def test_each_way_that_a_repeat_may_take_has_a_row(repeated, chance, screen):
    player = Player(repeated, 3)
    assert player.play(21, 22, chance=chance) == screen
    assert [(row.label, row.bar) for row in player.source.rows if row.label] == [("Repeat", 5)] * (chance > 0)


def test_breaking_off_brings_back_the_line_before_and_a_loop_keeps_its_start(repeated):
    player = Player(repeated, 3)
    assert player.play(1, 9) == [13, 17, 9]
    player.beat(9, 3, halted=True)
    assert player.screen() == [13, 5, 9]
    loop = Loop(repeated.score.bars[5].start, repeated.score.bars[10].start, 2)
    assert player.play(6, 10, loop=loop) == [13, 5, 9]
    assert player.play(11, 13, loop=loop) == [13, 17, 21]


def test_a_turn_by_hand_keeps_the_last_line_and_gives_way_to_the_music(repeated):
    player = Player(repeated, 3)
    player.play(1, 1)
    player.source.turn_by_hand(1)
    assert player.play(2, 2) == [13, 17, 9]
    assert player.commands == [LookAt(range(9, 21))]
    assert player.play(3, 4) == [1, 5, 9]
    player.source.turn_by_hand(1)
    player.source.turn_by_hand(-1)  # a slip
    assert player.play(5, 5) == [13, 5, 9]


@seeded
@given(staves=st.integers(1, 30), width=st.floats(3, 300), height=st.floats(3, 300), least=st.integers(2, 3))
def test_rows_fill_the_screen_and_hold_enough_music(staves, width, height, least):
    rows, wide, tall = fit_rows(staves, width, height, least)
    assert rows >= least and (rows - 1) * (wide - LINE_OPENING) >= AHEAD and wide >= 0.999 * width
    assert rows * tall / wide == pytest.approx(height / width)


def test_half_turns_of_one_bar_keep_the_bar_being_played(repeated):
    halves = pages_of(PageMap(tuple(range(1, 49)), 48))
    source = OwnPages("folder", halves, Layout.HALF, repeated, pytest.fail, 24, 2)
    for beat in range(4, 80):
        source.follow(position_at(repeated.score, *divmod(beat, 4), time=beat / 2))
        assert beat // 4 in bars_in(source.spread())


def test_a_press_just_after_a_turn_is_the_same_turn(serve, watch, tmp_path):
    piece = piece_of(
        write_score(tmp_path / "s.xml"), write_pdf(tmp_path / "s.pdf", 4), names=["1", "13", "25", "37"]
    )
    daemon = serve(piece)
    stand = watch(daemon)
    stand.until("status", page="1 / 4")
    daemon.play(12, 1.0)
    daemon.turn_to(2)
    assert stand.until("pages", pictures=[2])["tail"] == {"picture": 1, "bar": 12, "next": 13}
    stand.send(turn=1)
    stand.send(turn=1)  # pressing again means it
    stand.send(pause=True)
    daemon.command(), daemon.command()
    assert daemon.page == 3


@pytest.mark.parametrize("layout", ["half", "rolling"])
def test_a_stand_with_its_own_layout_follows_another_stands_hand(serve, watch, layout):
    daemon = serve(planned(MINUET, MINUET_PDF))
    whole, own, other = (watch(daemon, layout=each, width=23, height=16) for each in ("one", layout, layout))
    for each in (whole, own, other):
        each.until("pages", folder=bool)
    whole.send(turn=1)
    whole.until("status", page="2 / 4")
    own.until("status", page="2 / 4")
    before = other.until("status", page="2 / 4")["bookmark"]
    own.send(turn=1)
    moved = own.until("status", bookmark=lambda bar: bar > before)["bookmark"]
    other.until("status", bookmark=moved)
