import pytest
from viewer_kit import piece_of, position_at, write_pdf, write_score

from follower.position import State
from follower.viewer.pager import Pager

FIRST_ENDING = (
    '<barline location="left"><ending number="1" type="start"/></barline>'
    '<barline location="right"><ending number="1" type="stop"/><repeat direction="backward"/></barline>'
)
SECOND_ENDING = '<barline location="left"><ending number="2" type="start"/></barline>'


class Player:
    def __init__(self, folder, pages=4, extra=None, **options):
        self.path = write_score(folder / "study.musicxml", extra=extra)
        self.pdf = write_pdf(folder / "study.pdf", pages)
        self.piece = piece_of(self.path, self.pdf, teach=True, **options)
        self.said = []
        self.pager = Pager(self.piece, pytest.fail, self.said.append, teach=True)

    def play(self, first, last, **how):
        for bar in range(first, last + 1):
            self.pager.lesson.follow(position_at(self.piece.score, bar, **how), self.pager.page)
        return self

    def turn(self, *steps):
        for step in steps or (1,):
            self.pager.turn_to(self.pager.page + step)
        return self

    def taught(self):
        """As the next run finds it."""
        pages = piece_of(self.path, self.pdf).pages
        return dict(zip(pages.sheets, pages.first_bars, strict=True)), pages.unfinished


def test_a_play_through_teaches_each_page(tmp_path):
    player = Player(tmp_path).play(1, 12).turn().play(12, 20).turn().play(21, 40).turn().play(41, 48)
    assert player.taught() == ({1: 1, 2: 13, 3: 21, 4: 41}, False)
    assert player.said[0] == "Page 2 begins at bar 13."


def test_a_title_page_a_blank_page_and_pages_after_the_end(tmp_path):
    player = Player(tmp_path, 6).turn().play(1, 20).turn(1, 1).play(21, 48)
    assert player.taught() == ({2: 1, 4: 21}, False)


def test_a_turn_that_is_taken_back_teaches_nothing(tmp_path):
    player = Player(tmp_path).play(1, 5).turn(1, -1).play(6, 8)
    assert not player.said
    player.turn().play(9, 9).turn(-1).play(10, 12).turn().play(13, 14)
    assert player.taught() == ({1: 1, 2: 13}, True)


def test_a_page_may_begin_with_the_second_ending(tmp_path):
    player = Player(tmp_path, extra={12: FIRST_ENDING, 13: SECOND_ENDING})
    player.play(1, 12).play(1, 11).turn().play(13, 14)
    assert player.taught()[0] == {1: 1, 2: 13}


def test_leafing_through_and_starting_elsewhere_teaches_nothing(tmp_path):
    assert not Player(tmp_path).play(1, 5).turn(1, 1).play(30, 33).said


def test_a_turn_while_lost_asks_for_the_bar(tmp_path):
    player = Player(tmp_path).play(1, 5).play(5, 5, state=State.SEARCHING, sure=False).turn().play(15, 16)
    assert not player.said
    assert "Type the first bar" in player.pager.lesson.advice
    player.pager.lesson.typed(2, "99")
    assert "no bar '99'" in player.pager.lesson.advice
    player.pager.lesson.typed(2, "14")
    assert player.taught()[0] == {1: 1, 2: 14}


def test_typed_pages_are_saved_and_a_later_lesson_changes_only_what_it_reaches(tmp_path):
    assert Player(tmp_path, names=["1", "13", "25", "37"]).taught() == ({1: 1, 2: 13, 3: 25, 4: 37}, False)
    again = Player(tmp_path).play(1, 10).turn().play(11, 12)
    assert again.taught() == ({1: 1, 2: 11, 3: 25, 4: 37}, False)


def test_a_failed_save_is_reported_and_the_lesson_goes_on(tmp_path):
    player = Player(tmp_path)
    (tmp_path / "study.pages.toml").mkdir()
    player.play(1, 12).turn().play(13, 24)
    assert "Not saved: cannot write" in player.said[0]
    (tmp_path / "study.pages.toml").rmdir()
    assert player.turn().play(25, 26).taught()[0] == {1: 1, 2: 13, 3: 25}
