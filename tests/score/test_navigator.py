import pytest
from notation import BAR, CLOSE, ENDED, OPEN, ending, route_of, words

from follower.errors import FollowerError
from follower.score.route import Navigator, Route

ENDINGS = [BAR, ending(1) + BAR + ENDED + CLOSE, ending(2) + BAR + ENDED]
MINUET = [BAR + CLOSE + words("Fine"), OPEN + BAR + CLOSE + words("D.C.")]


def odds(navigator):
    """One word for each jump."""
    chances = [chance for _, _, chance in navigator.jump_chances()]
    return " ".join("yes" if chance >= 0.97 else "no" if chance <= 0.03 else "open" for chance in chances)


def test_a_repeat_is_open_then_settled(read):
    navigator = Navigator(read([BAR + CLOSE, BAR]), Route())
    assert navigator.jump_chances() == ((4, 0, 0.5),)
    assert navigator.jump_chances() is navigator.jump_chances()
    navigator.took(0)
    assert odds(navigator) == "no"


def test_the_choice_is_made_at_the_start_of_a_first_ending(read):
    navigator = Navigator(read(ENDINGS))
    assert odds(navigator) == "open yes"
    navigator.passed(4)
    navigator.took(1)
    assert odds(navigator) == "yes no"


def test_in_practice_a_first_ending_does_not_settle_its_repeat_unless_the_route_does(read):
    for route, expected in ((Route(), "open open"), (Route("all"), "no yes")):
        navigator = Navigator(read(ENDINGS), route)
        performed = odds(navigator)
        navigator.practising(True)
        assert odds(navigator) == expected
        navigator.practising(False)
        assert odds(navigator) == performed


def test_a_first_ending_played_against_what_was_said_opens_its_repeat(read):
    navigator = Navigator(read(ENDINGS), Route("none"))
    assert odds(navigator) == "yes no"
    navigator.passed(4)
    assert odds(navigator) == "open open"
    navigator.took(1)
    assert odds(navigator) == "yes no"


def test_three_endings(read):
    navigator = Navigator(read([*ENDINGS[:2], ENDINGS[2] + CLOSE, ending(3) + BAR]), Route("all"))
    assert odds(navigator) == "no no yes yes"
    navigator.took(2)
    assert odds(navigator) == "yes no yes yes"
    navigator.took(0)
    navigator.took(3)
    assert odds(navigator) == "no yes no no"


def test_fine_counts_only_after_the_da_capo_and_repeats_then_do_not(read):
    navigator = Navigator(read(MINUET))
    assert odds(navigator) == "open no open open"
    navigator.took(0)
    navigator.took(2)
    assert odds(navigator) == "no no no open"
    navigator.took(3)
    assert odds(navigator) == "no yes no no"
    assert all(chance > 0 for _, _, chance in navigator.jump_chances())


@pytest.mark.parametrize("repeats", ["auto", "all"])
def test_a_restart_opens_only_the_repeats_that_lie_ahead(read, repeats):
    navigator = Navigator(read([BAR + CLOSE, OPEN + BAR, BAR + CLOSE]), Route(repeats))
    navigator.took(0)
    navigator.took(1)
    navigator.restarted(8)
    assert odds(navigator) == "no open"


def test_a_restart_before_a_repeat_brings_back_what_was_said(read):
    navigator = Navigator(read([BAR, OPEN + BAR + CLOSE]), Route("all"))
    navigator.took(0)
    navigator.restarted(0)
    assert odds(navigator) == "yes"


def test_a_restart_during_the_da_capo_leaves_the_fine_open(read):
    navigator = Navigator(read(MINUET))
    navigator.took(3)
    navigator.restarted(0)
    assert odds(navigator) == "open open open open"


def test_cuts(read):
    score = read([BAR] * 6)
    assert odds(Navigator(score, Route(cuts=(("2", "5"),)))) == "yes"
    assert route_of(score, Route(cuts=(("2", "5"),))) == "1-2 5-6"
    assert route_of(score, Route(cuts=(("4", "3"),))) == "1-4 3-6"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"take": ("3",)}, "names a repeat at '3', but repeats end in bars 2"),
        ({"skip": ("D.S.",)}, "names a repeat at 'D.S.'"),
        ({"take": ("1",), "skip": ("2",)}, "both takes and skips"),
        ({"cuts": (("1", "9"),)}, "no bar '9'"),
        ({"cuts": (("1", "2"),)}, "leaves nothing out"),
        ({"repeats": "some"}, "auto, all or none"),
    ],
)
def test_a_route_that_does_not_fit_is_refused(read, options, message):
    with pytest.raises(FollowerError, match=message):
        Navigator(read(ENDINGS), Route(**options))
