import pytest
from notation import BAR, mark, route_of

from follower.demo import SCORE_PATH
from follower.errors import FollowerError
from follower.score.load import load_score
from follower.score.names import bar_name, find_bar, find_part
from follower.score.route import Route


@pytest.fixture
def suite(read):
    bars = [BAR, mark("A") + BAR, mark("13") + BAR, mark("b") + BAR, mark("B") + BAR, mark("A") + BAR, BAR]
    return read(bars, numbers=[1, 2, "X1", 3, 3, 1, 2])


@pytest.mark.parametrize(
    ("name", "bar"),
    [
        ("@4", 4),
        ("X1", 3),
        (" x1 ", 3),
        ("2:1", 6),
        ("1:02", 2),
        ("2:a", 6),
        ("mark:13", 3),
        ("B", 5),
        ("b", 4),
    ],
)
def test_names(suite, name, bar):
    assert find_bar(suite, name) == bar


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("2", "ambiguous; say which: 1:2, 2:2"),
        ("3", "ambiguous; say which: @4, @5"),
        ("A", "ambiguous"),
        ("13", "no bar '13'.* marks are A, 13"),
        ("@0", "no bar"),
        ("@8", "@1 to @7"),
        ("3:1", "no bar"),
        ("", "no bar"),
        ("9" * 5000, "no bar"),
    ],
    ids=lambda value: value[:10],
)
def test_refusals(suite, name, message):
    with pytest.raises(FollowerError, match=message):
        find_bar(suite, name)


def test_every_bar_has_the_shortest_name_that_leads_back(suite):
    names = [bar_name(suite, bar) for bar in range(1, 8)]
    assert names == ["1:1", "1:2", "X1", "@4", "@5", "2:1", "2:2"]
    assert [find_bar(suite, name) for name in names] == list(range(1, 8))


def test_parts(read):
    names = ["Violin I", "Violin II", "Flöte"]
    score = read([BAR], [BAR], [BAR], entries=[f"<part-name>{name}</part-name>" for name in names])
    assert [find_part(score, name) for name in ("violin i", "II", "flote", "2", "P3")] == [0, 1, 2, 1, 2]
    with pytest.raises(FollowerError, match=r"ambiguous.* 1 \(Violin I\), 2 \(Violin II\)$"):
        find_part(score, "violin")
    with pytest.raises(FollowerError, match=r"no part 'oboe'.*Flöte"):
        find_part(score, "oboe")


def test_from_python_a_bar_may_be_a_number():
    minuet = load_score(SCORE_PATH)
    assert find_bar(minuet, 9) == 9
    assert route_of(minuet, Route(skip=(16, 32), cuts=((4, 9),))) == "1-4 9-32"
