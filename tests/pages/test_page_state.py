import pytest
from viewer_kit import piece_of, position_at, write_pdf, write_score

from follower.pages.page_state import PageState


@pytest.fixture
def pdf_of(tmp_path):
    def make(*names):
        piece = piece_of(write_score(tmp_path / "s.xml"), write_pdf(tmp_path / "s.pdf", 5), names=names)
        state = PageState(piece.score, piece.pages)

        def play(first, last):
            """The pages shown in each bar, at two seconds a bar."""
            bars = range(first, last + 1)
            return [state.update(position_at(piece.score, bar, 0.5, time=2.0 * bar)) for bar in bars]

        return state, play

    return make


def test_pages_have_the_pdfs_numbers_and_blank_ones_are_passed_over(pdf_of):
    state, play = pdf_of("-", "1", "-", "5", "-")
    assert state.page == 2
    assert play(1, 5) == [2, 2, 2, 4, 4]


def test_hands_reach_every_page_and_only_one_with_bars_is_a_hint(pdf_of):
    state, _ = pdf_of("-", "1", "-", "5", "-")
    turns = [(state.turn_to(page), state.page) for page in (0, 2, 3, 4, 9)]
    assert turns == [(range(0), 1), (range(0), 2), (range(0), 3), (range(5, 49), 4), (range(0), 5)]


def test_a_title_page_gives_way_to_the_music(pdf_of):
    state, play = pdf_of("-", "1", "-", "25", "-")
    state.turn_to(1)
    assert play(1, 5) == [1, 1, 1, 2, 2]


def test_an_untaught_pdf_turns_only_by_hand(pdf_of):
    state, play = pdf_of()
    state.turn_to(3)
    state.open_at(1)
    assert set(play(1, 48)) == {3}
