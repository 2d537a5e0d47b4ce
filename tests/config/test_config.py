import re
import shutil
from pathlib import Path

import pytest
from rig import MINUET, write_encore

from follower.config.reading import read_settings, read_table
from follower.config.schema import as_table, options_of
from follower.config.settings import InputSettings, OutputSettings, PieceSettings
from follower.daemon.pieces import plan_run
from follower.errors import FollowerError
from follower.outputs.presets import CONFIGS

CLEAN = """score = "é.mxl"
pages = [1, 9]
show_part = "Viola"
repeats = "all"
lead = 1.5
osc = ["127.0.0.1:9000"]
"""
DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def read(tmp_path):
    def run(content, score=None, **options):
        (tmp_path / "c.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_settings(options, score, tmp_path / "c.toml")

    shutil.copy(MINUET, tmp_path)
    write_encore(tmp_path / "encore.mid")
    return run


def test_paths_count_from_the_config_and_options_override_it(read, tmp_path):
    settings = read(CLEAN, pages=["1,5"], osc=["9001"])
    assert settings.pieces == (PieceSettings(tmp_path / "é.mxl", pages=("1", "5"), repeats="all", lead=1.5),)
    assert settings.output == OutputSettings(osc=(("127.0.0.1", 9001),), show_part="Viola")


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " \n\n\t"),
        CLEAN.replace("show_part", "Show-Part").replace("all", "ALL").replace("osc", "OSC"),
        CLEAN.replace("[1, 9]", '"1; 9"').replace("1.5", '"1,5"').replace('["127.0.0.1:9000"]', "9000"),
    ],
)
def test_a_config_as_people_save_it_gives_the_clean_result(read, saved):
    assert read(saved) == read(CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "page = 3", "unknown key 'page'; did you mean 'pages'"),
        (CLEAN + "[[cue]]\nbar = 1\nview = 80", "move it above"),
        ("My concert\n" + CLEAN, "line 1.*`My concert`"),
        (CLEAN + "device = \u201cUSB\u201d", "straight quotes"),
        (CLEAN + "Lead = 2", "sets lead twice"),
        (CLEAN + "pitch = nan", "pitch must be a number from 380 to 500"),
        (CLEAN + "transpose = 1.5", "transpose must be a whole number"),
        (CLEAN + 'share = "no"', "share must be true or false"),
        (CLEAN + "control = 70000", "port from 1 to 65535"),
        (CLEAN + "cut = [3, 5]", "pairs of bars"),
        (CLEAN + "cue = 3", "expected a table"),
        (CLEAN.encode("cp1252"), "UTF-8"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ('pages = [1]\n[[piece]]\nscore = "a"\n[[piece]]\nscore = "b"', "pages belongs under the"),
        ('[[piece]]\nscore = "a"\n[[piece]]\ntitle = "b"', "piece 2 of the set list has no score"),
        ('[[piece]]\nscore = "a"\n' * 201, "limit is 200"),
        ("", "name a score"),
    ],
    ids=lambda value: value[-24:] if isinstance(value, str) else "bytes",
)
def test_a_config_that_is_unclear_names_the_cause(read, content, message):
    with pytest.raises(FollowerError, match=message):
        read(content)


@pytest.mark.parametrize(
    "value", ["true", "-1", "1e999", '""', '"\\u0000"', "[]", "[[]]", "{a=1}", "1979-05-27"]
)
def test_any_value_for_any_key_is_taken_or_refused_by_name(read, value):
    for section in (PieceSettings, InputSettings, OutputSettings):
        for key in options_of(section):
            try:
                assert read(f"{key} = {value}", Path("a.mid")).pieces
            except FollowerError as error:
                assert "c.toml" in str(error)


def test_a_set_list_shares_what_stands_above_it_and_a_named_score_picks_its_entry(read, tmp_path):
    text = (CONFIGS / "setlist.toml").read_text()
    first, second = read(text, pitch="442").pieces
    assert (first.repeats, second.repeats, first.pitch, second.pitch) == ("all", "none", 442, 442)
    assert [piece.title for piece in read(text, tmp_path / "encore.mid").pieces] == ["Encore"]
    assert [plan.piece.pages.count for plan in plan_run(read(text))] == [4, 1]


def test_the_example_works_as_it_is_and_every_line_in_it_can_be_switched_on(read):
    text = (CONFIGS / "example.toml").read_text()
    cues = {cue.name: cue.quarters for cue in plan_run(read(text))[0].piece.cues}
    assert cues == {"A": 48, "B": 72, "lights up": 24, "fade": 91}
    (piece,) = read(re.sub(r"(?m)^# (\w+ = )", r"\1", text)).pieces
    assert (piece.cuts, piece.transpose) == ((("20", "25"),), -2)
    assert PieceSettings(**read_table(as_table(piece), [PieceSettings], Path("/c"))) == piece


@pytest.mark.parametrize(
    ("cue", "message"),
    [
        ("bar = 3\nbeat = 4", "no beat 4"),
        ('name = "x"', "needs a bar"),
        ('bar = 3\nsend = "go"', "starts with /"),
    ],
)
def test_a_cue_must_fit_the_score(read, cue, message):
    with pytest.raises(FollowerError, match=message):
        plan_run(read(f"[[cue]]\n{cue}", Path(MINUET)))


def test_the_manual_lists_every_key_and_its_examples_work(read):
    manual = (DOCS / "configuration.md").read_text()
    keys = [key for section in (PieceSettings, InputSettings, OutputSettings) for key in options_of(section)]
    assert [key for key in keys if f"`{key}`" not in manual] == []
    examples = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    assert examples
    for example in examples:
        assert plan_run(read(example))


@pytest.mark.parametrize(("value", "port"), [("true", 8765), ("false", None), ("0", 0), ('"8000"', 8000)])
def test_the_viewer_is_switched_on_with_or_without_a_port(read, value, port):
    assert read(f'score = "a.mxl"\nview = {value}').output.view == port
