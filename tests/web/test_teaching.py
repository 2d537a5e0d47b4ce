import random

import pytest
from viewer_kit import REPEAT_TO, piece_of, position_at, write_pdf, write_score, write_suite

from follower.events import PageChanged
from follower.position import State
from follower.web.state.viewer_state import ViewerState

WHOLE = {1: 1, 2: 15, 3: 29, 4: 42}
NAMES = [str(bar) for bar in WHOLE.values()]
FIRST_ENDING = (
    '<barline location="left"><ending number="1" type="start"/></barline>'
    '<barline location="right"><ending number="1" type="stop"/><repeat direction="backward"/></barline>'
)
SECOND_ENDING = '<barline location="left"><ending number="2" type="start"/></barline>'


class Player:
    """One run with --teach. The score and the PDF are made unless they are there."""

    def __init__(self, folder, pages=4, extra=None, pdf="study.pdf", **options):
        self.path, self.pdf = folder / "study.musicxml", folder / pdf
        if not self.path.exists():
            write_score(self.path, extra=extra)
        if not self.pdf.exists():
            self.pdf.parent.mkdir(exist_ok=True)
            write_pdf(self.pdf, pages, margin=len(pdf))
        self.piece = piece_of(self.path, self.pdf, teach=True, **options)
        self.said = []
        self.viewer = ViewerState([self.piece], pytest.fail, self.said.append, teach=True)
        self.editor = self.viewer.learner.editor

    def turn_to(self, page):
        page = min(max(page, 1), self.piece.pages.last_number)
        if page != self.viewer.page:
            self.viewer.take([PageChanged(page, self.viewer.page, by_hand=True)])

    def type(self, page, name):
        self.turn_to(page)
        self.viewer.learner.typed(page, name)
        return self

    def asked(self):
        return (question := self.editor.question()) and question.text

    def answer(self, yes):
        self.editor.answer(self.asked(), yes)
        return self

    def play(self, first, last, **how):
        for bar in range(first, last + 1):
            self.viewer.learner.follow(position_at(self.piece.score, bar, **how), self.viewer.page)
        return self

    def turn(self, *steps):
        for step in steps or (1,):
            self.turn_to(self.viewer.page + step)
        return self

    def taught(self):
        """As the next run finds it."""
        pages = piece_of(self.path, self.pdf).pages
        return dict(pages.entries), pages.unknown


def test_a_play_through_teaches_each_page(tmp_path):
    player = Player(tmp_path).play(1, 12).turn().play(12, 20).turn().play(21, 40).turn().play(41, 48)
    assert player.taught() == ({1: 1, 2: 13, 3: 21, 4: 41}, ())
    assert player.said[1] == "Page 2 begins at bar 13."


def test_a_title_page_a_blank_page_and_pages_after_the_end(tmp_path):
    player = Player(tmp_path, 6).turn().play(1, 20).turn(1, 1).play(21, 48)
    assert player.taught() == ({2: 1, 4: 21}, (3, 5, 6))
    assert player.asked() == "The piece has ended. Is there none of it on pages 3, 5\N{EN DASH}6?"
    assert player.answer(True).taught() == ({2: 1, 3: None, 4: 21, 5: None, 6: None}, ())
    assert player.said[-1].startswith("All pages are taught, with music on pages 2, 4,")


def test_a_turn_that_is_taken_back_teaches_nothing(tmp_path):
    player = Player(tmp_path).play(1, 5).turn(1, -1).play(6, 8)
    assert player.taught()[0] == {1: 1}
    player.turn().play(9, 9).turn(-1).play(10, 12)
    assert player.taught()[0] == {1: 1}
    player.turn().play(13, 14)
    assert player.taught() == ({1: 1, 2: 13}, (3, 4))


def test_a_page_may_begin_with_the_second_ending(tmp_path):
    player = Player(tmp_path, extra={12: FIRST_ENDING, 13: SECOND_ENDING})
    player.play(1, 12).play(1, 11).turn().play(13, 14)
    assert player.taught()[0] == {1: 1, 2: 13}


def test_browsing_and_starting_elsewhere_teaches_nothing(tmp_path):
    assert Player(tmp_path).play(1, 5).turn(1, 1).play(30, 33).taught()[0] == {1: 1}


def test_a_turn_while_lost_asks_for_the_bar(tmp_path):
    player = Player(tmp_path).play(1, 5).play(5, 5, state=State.SEARCHING, sure=False).turn().play(15, 16)
    assert player.taught()[0] == {1: 1}
    assert "Type the first bar" in player.editor.advice
    player.viewer.learner.typed(2, "99")
    assert "no bar '99'" in player.editor.advice
    player.viewer.learner.typed(2, "14")
    assert player.taught()[0] == {1: 1, 2: 14}


def test_typed_pages_are_saved_and_teaching_again_changes_only_what_it_reaches(tmp_path):
    assert Player(tmp_path, names=["1", "13", "25", "37"]).taught() == ({1: 1, 2: 13, 3: 25, 4: 37}, ())
    again = Player(tmp_path).play(1, 10).turn().play(11, 12)
    assert again.taught() == ({1: 1, 2: 11, 3: 25, 4: 37}, ())


def test_a_failed_save_is_reported_and_teaching_goes_on(tmp_path):
    player = Player(tmp_path)
    (tmp_path / "study.pages.toml").mkdir()
    player.play(1, 12).turn().play(13, 24)
    assert "Not saved: cannot write" in player.said[0]
    (tmp_path / "study.pages.toml").rmdir()
    assert player.turn().play(25, 26).taught()[0] == {1: 1, 2: 13, 3: 25}


def test_a_typo_erases_nothing(tmp_path):
    player = Player(tmp_path).play(1, 14).turn().play(15, 28).turn().play(29, 30).type(4, "4")
    assert player.asked() == "Does page 4 begin at bar 4? That erases pages 2\N{EN DASH}3."
    assert player.taught() == ({1: 1, 2: 15, 3: 29}, (4,))
    assert player.type(4, "42").taught() == (WHOLE, ())
    assert not player.asked()
    assert player.type(2, "1").answer(False).type(3, "").type(1, "7").taught() == (WHOLE, ())


def test_what_is_confirmed_erases_and_can_be_undone(tmp_path):
    player = Player(tmp_path, names=NAMES).type(2, "1")
    player.editor.answer("Does page 3 begin at bar 1?", True)  # from a stand that lags behind
    assert player.taught()[0] == WHOLE
    assert player.answer(True).taught() == ({2: 1, 3: 29, 4: 42}, ())
    assert player.type(2, "15").taught() == ({2: 15, 3: 29, 4: 42}, (1,))
    player.editor.undo()
    player.editor.undo()
    assert player.taught()[0] == WHOLE
    player.editor.redo()
    assert player.taught()[0] == {2: 1, 3: 29, 4: 42}
    next_day = Player(tmp_path)
    next_day.editor.undo()
    assert next_day.taught()[0] == WHOLE


def test_no_music_and_not_known_can_be_typed(tmp_path):
    player = Player(tmp_path, names=NAMES).type(2, " - ").type(3, "?")
    assert player.taught() == ({1: 1, 2: None, 4: 42}, (3,))


def test_bar_1_takes_its_pickup_along(tmp_path):
    write_score(tmp_path / "study.musicxml", numbers=range(48))
    assert Player(tmp_path).play(1, 2).type(2, "1").answer(True).taught() == ({2: 1}, (3, 4))


@pytest.mark.parametrize("bars_on_wrong_page", [0, 1, 3])
@pytest.mark.parametrize("known", [False, True])
def test_a_double_press_that_is_taken_back_teaches_the_page_between(tmp_path, known, bars_on_wrong_page):
    if known:
        Player(tmp_path, names=NAMES)
    player = Player(tmp_path).play(1, 14).turn(1, 1).play(15, 14 + bars_on_wrong_page).turn(-1)
    player.play(15 + bars_on_wrong_page, 28).turn().play(29, 41).turn().play(42, 48)
    assert player.taught() == (WHOLE, ())
    assert not player.asked()


def test_stray_presses_and_catching_up_change_no_known_page(tmp_path):
    Player(tmp_path, names=NAMES)
    player = Player(tmp_path).play(1, 5).turn().play(6, 6).turn(-1).play(7, 14).turn().play(15, 22)
    assert player.turn(-1).play(23, 23).turn().play(24, 26).taught()[0] == WHOLE
    assert Player(tmp_path).play(20, 22).turn().play(23, 25).taught()[0] == WHOLE


def test_turning_back_for_a_repeat_takes_nothing_back(tmp_path):
    player = Player(tmp_path, extra={14: REPEAT_TO}).play(1, 12).turn().play(13, 14).turn(-1).play(1, 3)
    assert player.taught()[0] == {1: 1, 2: 13}


def test_a_postlude_that_sounds_like_the_introduction_changes_nothing(tmp_path):
    Player(tmp_path, names=NAMES)
    assert Player(tmp_path).turn(1, 1, 1).play(1, 4).taught() == (WHOLE, ())
    Player(tmp_path).type(4, "?")
    assert Player(tmp_path).turn(1, 1, 1).play(1, 4).taught() == ({1: 1, 2: 15, 3: 29}, (4,))


def test_a_map_that_is_wrong_throughout_is_taught_again_without_a_question(tmp_path):
    Player(tmp_path, names=["1", "5", "9", "13"])
    player = Player(tmp_path).play(1, 14).turn().play(15, 28).turn().play(29, 41).turn().play(42, 43)
    assert (player.taught()[0], player.asked()) == (WHOLE, None)


def test_a_turn_does_not_overrule_what_was_just_typed(tmp_path):
    player = Player(tmp_path).type(2, "15").turn(-1).play(1, 15).turn().play(16, 17)
    assert (player.taught()[0], player.asked()) == ({1: 1, 2: 15}, "Does page 2 begin at bar 16?")


def test_teaching_from_a_later_movement(tmp_path):
    write_suite(tmp_path / "study.musicxml")
    player = Player(tmp_path, 5).turn(1, 1, 1).play(33, 40).turn().play(41, 48)
    assert player.taught() == ({4: 33, 5: 41}, (1, 2, 3))
    assert not any("All pages" in line for line in player.said)


def test_teaching_from_the_middle_leaves_that_page_unknown(tmp_path):
    assert Player(tmp_path).turn().play(20, 28).turn().play(29, 30).taught() == ({3: 29}, (1, 2, 4))


def test_pages_that_were_never_reached_are_not_called_taught(tmp_path):
    player = Player(tmp_path).play(1, 14).turn().play(15, 48)
    assert player.said[-1] == "Not yet known: pages 3\N{EN DASH}4."
    assert player.answer(False).taught() == ({1: 1, 2: 15}, (3, 4))


@pytest.mark.parametrize("key", ["", 'pdf = "part.pdf"\n'])
def test_a_map_that_may_be_another_pdfs_is_offered_and_never_replaced(tmp_path, key):
    typed = f"{key}pages = [1, 15, 29, 42]"
    (file := tmp_path / "study.pages.toml").write_text(typed)
    cello = Player(tmp_path, pdf="cello/part.pdf").answer(False).play(1, 30).turn().play(31, 32)
    violin = Player(tmp_path, pdf="violin/part.pdf")
    assert violin.taught()[0] == WHOLE
    assert violin.answer(True).type(2, "16").taught()[0] == {**WHOLE, 2: 16}
    assert cello.taught()[0] == {1: 1, 2: 31}
    assert file.read_text() == typed


def test_a_map_goes_with_the_content_of_its_pdf(tmp_path):
    violin, cello = (Player(tmp_path, pdf=f"{name}/part.pdf") for name in ("violin", "cello"))
    violin.play(1, 14).turn().play(15, 16)
    cello.play(1, 30).turn().play(31, 32)
    violin.pdf = violin.pdf.rename(tmp_path / "renamed.pdf")
    assert (violin.taught()[0], cello.taught()[0]) == ({1: 1, 2: 15}, {1: 1, 2: 31})
    write_pdf(cello.pdf, 4, margin=60)  # another edition
    assert cello.taught()[0] == {}
    assert "another PDF of this name" in piece_of(cello.path, cello.pdf).pages.warning


def test_a_version_1_map_is_taught_further(tmp_path):
    old = 'version = 1\npdf = "study.pdf"\npdf_pages = 4\nfirst_page = 1\nunfinished = true\npages = [1, 15]'
    (tmp_path / "study.pages.toml").write_text(old)
    assert Player(tmp_path).type(3, "29").taught() == ({1: 1, 2: 15, 3: 29}, (4,))
    assert (tmp_path / "study.pages.toml.bak").read_text() == old


def test_a_map_that_no_longer_fits_is_kept_for_good(tmp_path):
    old = Player(tmp_path, names=NAMES).viewer.learner.file.read_text()
    write_score(tmp_path / "study.musicxml", 50)
    assert Player(tmp_path).play(1, 9).turn().play(10, 11).taught()[0] == {1: 1, 2: 10}
    assert (tmp_path / "study.pages.toml.1.bak").read_text() == old


def test_two_runs_keep_each_others_entries(tmp_path):
    one, other = Player(tmp_path), Player(tmp_path)
    one.type(2, "15")
    assert other.type(3, "29").taught()[0] == {2: 15, 3: 29}


@pytest.mark.parametrize("seed", range(12))
def test_clumsy_hands_lose_nothing_and_every_file_opens(tmp_path, seed):
    chance = random.Random(seed)
    write_score(tmp_path / "study.musicxml", numbers=[*range(seed % 2, 24 + seed % 2)] * 2)
    player, bar, confirmed, stored = Player(tmp_path, 6), 1, {}, set()
    for _ in range(100):
        before, page = dict(player.editor.entries), player.viewer.page
        action = chance.choice(
            ["play"] * 3 + ["turn"] * 3 + ["type"] * 2 + ["jump", "answer", "undo", "quit"]
        )
        if action == "turn":
            player.turn(*chance.choice([(1,), (1,), (1, 1), (-1,), (-1, -1), (1, -1)]))
        elif action in ("play", "jump"):
            bar = bar % 48 + 1 if action == "play" else chance.choice([1, 47, chance.randint(1, 48)])
            player.play(bar, bar)
            assert confirmed.items() <= player.editor.entries.items()
            assert stored <= player.editor.entries.keys()  # only a turn of this run can be taken back
        elif action == "type":
            player.type(
                page, chance.choice([f"@{chance.randint(1, 50)}"] * 4 + ["1:1", "1", "-", "?", "", "x"])
            )
            after = player.editor.entries
            assert {other for other, _ in before.items() ^ after.items()} <= {page}
            if after != before:
                confirmed = {other: after[other] for other in {*confirmed, page} if other in after}
        elif action == "answer":
            asked, yes = player.asked(), chance.random() < 0.5
            player.answer(yes)
            assert yes or player.editor.entries == before
            assert before.keys() <= player.editor.entries.keys() or "That erases" in asked
            confirmed = dict(confirmed.items() & player.editor.entries.items())
        elif action == "undo" and player.editor.can_undo:
            player.editor.undo()
            player.editor.redo()
            assert player.editor.entries == before
        elif action == "quit":
            player, confirmed, stored = Player(tmp_path, 6), {}, set(before)
            assert player.editor.entries == before
        stored &= player.editor.entries.keys()
        if any(player.editor.entries.values()) and player.editor.entries != before:
            assert player.taught()[0] == player.editor.entries
