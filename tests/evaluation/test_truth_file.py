import re

import pytest

from follower.errors import FollowerError
from follower.evaluation.truth import read_truth

CLEAN = "time,bar,offset\n1.5,1,0\n2.25,1,1.5\n61.5,2,0\n"


@pytest.fixture
def read(minuet, tmp_path):
    def read(content):
        path = tmp_path / "truth.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [(take.times.tolist(), take.places.tolist()) for take in read_truth(path, minuet)]

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "time,bar,offset,grace\n1.5,1,0,0\n2.2,2,0,1\n2.25,1,1.5,0\n61.5,2,0,0\n",
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " , ").upper(),
        CLEAN.replace("\n", ",,\n,,,,\n\n"),
        CLEAN + "time,bar,offset\n# the end",
        "Minuet, first take\nsep=,\n\n" + CLEAN,
        '"Time (s)","Bar","Offset"\n"1,5",1,0\n"2,25",1,"1,5"\n"61,5",2.0,\n',
        "offset|remark|printed|time\n0|late|2|1:01.5\n0||1|0:01.5\n1.5||@1|2.25\n",
        "time,bar,offset,beat\n1.49,1,0,0\n1.5,1,0,0\n1.52,1,0,0\n2.25,1,1.499,1.5\n61.5,2,0,3\n",
    ],
)
def test_files_as_people_save_them(read, content):
    assert read(content) == [([1.5, 2.25, 61.5], [0, 1.5, 3])]


def test_takes_come_from_their_column_or_from_jumps_that_are_not_written(read):
    assert len(read("time,bar,take\n1,1,a\n2,2,\n9,3,b\n10,4,b\n")) == 2
    assert len(read("time,bar\n1,4\n2,5\n9,3\n10,4\n")) == 2
    assert len(read("time,bar\n1,15\n2,16\n3,1\n4,2\n")) == 1


def test_a_repeat_is_known_from_a_row_for_each_bar(read):
    bars = [*range(1, 33), *range(17, 33)]
    assert len(read("time,bar\n" + "".join(f"{time},{bar}\n" for time, bar in enumerate(bars)))) == 1
    assert len(read("time,bar\n1,7\n2,8\n3,1\n4,2\n")) == 2


def test_the_manuals_example(read, request):
    example = re.search(
        "```csv\n(.*?)```", (request.config.rootpath / "docs/evaluation.md").read_text(), re.S
    )
    assert read(example[1]) == [([1, 1.52, 1.77], [0, 1, 1.5]), ([9.3], [0])]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header"),
        ("1.5,1,0\n", "no header"),
        (b"RIFF\xff\xfe\0\0WAVE", "not UTF-8"),
        ("time,bar\n", "no rows"),
        ("time,bar,offset\n1,5,1,2\n", "line 2: more values"),
        ("time,bar\n1,1\n\nsoon,2\n", "line 4: time must be a number"),
        ("time,bar\n#N/A,1\n", "not '#N/A'"),
        ("time,bar\n1,1\n1.5,1\n", "line 3: the same bar again needs an offset"),
        ("time,bar\nnan,1\n", "time must be a number"),
        ("time,bar\n-1,1\n", "time must be a number"),
        ("time,bar\n1,0\n", "no written bar 0"),
        ("time,bar\n1,2.5\n", "no written bar 2.5"),
        ("time,printed\n1,99\n", "no bar '99'"),
        ("time,bar,offset\n1,1,4\n", "outside its bar"),
        ("time,bar,beat\n1,1,2\n", "beat but no offset"),
        ("time,bar,Time\n1,1,2\n", "two columns named time"),
        ("# follower truth, version 2\n" + CLEAN, "version 2"),
        ("time,bar\n" + "1" * 200_000, "not a CSV file"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_wrong_is_named(read, content, message):
    with pytest.raises(FollowerError, match=message):
        read(content)
