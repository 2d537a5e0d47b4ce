from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from viewer_kit import REPEAT_FROM, REPEAT_TO, piece_of, position_at, write_score

from follower.pages.page_map import PageMap
from follower.position import State
from follower.score.model import Bar
from follower.web.paging.open_jumps import OpenJump, OpenJumpFinder
from follower.web.paging.sources import OwnPages
from follower.web.paging.spreads import Layout, bars_in, pages_of
from follower.web.stands.messages import describe_pages, describe_place


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return piece_of(write_score(tmp_path_factory.mktemp("plain") / "s.xml"))


@pytest.fixture(scope="module")
def repeated(tmp_path_factory):
    extra = {5: REPEAT_FROM, 24: REPEAT_TO}
    return piece_of(write_score(tmp_path_factory.mktemp("repeated") / "s.xml", extra=extra))


def source_of(piece, first_bars, layout):
    pages = PageMap(first_bars, 48)
    return OwnPages("folder", pages_of(pages), layout, piece, pytest.fail, pages.count, 1)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(starts=st.sets(st.integers(1, 15)), layout=st.sampled_from(Layout))
def test_the_next_bar_is_in_view_and_half_turns_never_hide_the_one_being_played(plain, starts, layout):
    source = source_of(plain, (1, *(3 * start + 1 for start in sorted(starts))), layout)
    for beat in range(47 * 4):
        bar = beat // 4 + 1
        source.follow(position_at(plain.score, bar, beat % 4, time=beat / 2))
        assert bar + 1 in bars_in(source.spread())
        assert bar in bars_in(source.spread()) or layout is not Layout.HALF


def test_halves_take_turns_at_the_top_and_the_bottom(plain):
    source, seen = source_of(plain, (1, 13, 25, 37), Layout.HALF), []
    for _ in range(3):
        seen.append(describe_pages(source, None, plain.score)["pictures"])
        source.step(1)
    assert seen == [[1, 2], [3, 2], [3, 4]]


def test_an_open_jump_is_found_ahead_and_kept_until_it_is_decided(repeated):
    watch, score, visible = OpenJumpFinder(repeated.score), repeated.score, range(13, 25)
    open_jump = OpenJump(range(21, 25), (("Repeat", 5), ("Go on", 25)))
    assert watch.update(position_at(score, 20), visible) is None
    assert watch.update(position_at(score, 21), visible) == open_jump
    assert watch.update(position_at(score, 25, sure=False), visible) == open_jump
    assert watch.update(position_at(score, 5), range(1, 13)) is None


def test_a_stop_uncovers_the_page(repeated):
    watch, visible = OpenJumpFinder(repeated.score), range(13, 25)
    assert watch.update(position_at(repeated.score, 23), visible)
    assert not watch.update(position_at(repeated.score, 23, state=State.WAITING), visible)


@pytest.mark.parametrize("chance", [0.01, 0.99])
def test_a_settled_repeat_is_not_open(repeated, chance):
    position = position_at(repeated.score, 23, chance=chance)
    assert OpenJumpFinder(repeated.score).update(position, range(13, 25)) is None


@pytest.mark.parametrize(
    ("first_bars", "strips"),
    [((1, 13, 25), [(5, 1), (25, 3)]), ((1, 13, 30), [(5, 1)]), ((1, 25), [(25, 2)]), ((1, 30), [])],
)
def test_only_a_target_that_is_out_of_sight_gets_a_strip(repeated, first_bars, strips):
    source, position = source_of(repeated, first_bars, Layout.ONE), position_at(repeated.score, 24, 2.0)
    source.follow(position)
    open_jump = OpenJumpFinder(repeated.score).update(position, bars_in(source.spread()))
    shown = describe_pages(source, open_jump, repeated.score)["strips"]
    assert [(strip["bar"], strip["picture"]) for strip in shown] == strips


@pytest.mark.parametrize(
    ("metre", "length", "offset", "counted"),
    [((4, 4), 4, 2.5, (3, 4)), ((6, 8), 3, 1.5, (2, 2)), ((3, 8), 1.5, 1, (3, 3)), ((3, 4), 1, 0, (3, 3))],
)
def test_beats_are_counted_as_a_conductor_does(plain, metre, length, offset, counted):
    score = replace(plain.score, bars=(Bar("1", 0, length, metre),))
    place = describe_place(position_at(score, 1, offset), None, score)
    assert (place["beat"], place["beats"]) == counted
