import gzip
import re
from dataclasses import replace

from viewer_kit import piece_of, write_score, write_suite

from follower.engraving.edition import Order
from follower.engraving.typesetting import Typesetting
from follower.events import KeyHeard


def engraved(path, bars, part=None, **how):
    order = Order(str(path), part, tuple(map(str, range(bars))), bars, 30, 60, **how)
    places, picture = Typesetting(order).page(1)
    boxes = places["boxes"]
    return {bar: box for bar, *box in boxes}, gzip.decompress(picture).decode()


def test_a_part_begins_each_movement_on_a_new_line_under_its_title(tmp_path):
    path = write_score(tmp_path / "duo.xml", 9, ("Flute", "Oboe"), numbers=[1, 2, 3] * 3, rests=(3, 4))
    boxes, picture = engraved(path, 9, "P1", movements=(1, 4, 7))
    tops = [boxes[bar][1] for bar in (1, 3, 4, 6, 7, 9)]
    assert tops[0] == tops[1] < tops[2] == tops[3] < tops[4] == tops[5]
    assert re.findall(r"Movement (\d)", picture) == ["1", "2", "3"]


def test_a_score_is_engraved_in_another_key(tmp_path):
    path = write_score(tmp_path / "song.xml", 2)
    flats = [engraved(path, 2, transpose=by)[1].count('href="#E260') for by in (0, -2, 3)]
    assert flats == [0, 2, 3]


def test_a_stand_is_engraved_again_in_the_key_that_is_heard(serve, watch, tmp_path):
    daemon = serve(replace(piece_of(write_suite(tmp_path / "suite.xml")), transpose=None))
    stand = watch(daemon)
    written = stand.until("pages", folder=bool)["folder"]
    daemon.send(KeyHeard(-14))
    assert stand.until("pages", folder=lambda folder: folder not in ("", written))
    daemon.send(KeyHeard(-12))
    assert stand.until("pages", folder=written)
