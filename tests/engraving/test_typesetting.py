import gzip
import json
import subprocess
import sys
from dataclasses import asdict
from xml.etree import ElementTree

import pytest
from viewer_kit import write_score

from follower.engraving.edition import Order
from follower.engraving.typesetting import Typesetting
from follower.errors import FollowerError


def order_for(path, bars=48, part=None, numbers=None, height=12):
    return Order(str(path), part, tuple(map(str, numbers or range(1, bars + 1))), bars, 20, height)


def pages_of(order):
    """The boxes and the texts of each page."""
    typesetting = Typesetting(order)
    pages = [typesetting.page(number) for number in range(1, len(typesetting.first_bars()) + 1)]
    pages = [(places["boxes"], picture) for places, picture in pages]
    assert [boxes[0][0] for boxes, _ in pages] == typesetting.first_bars()
    pictures = [ElementTree.fromstring(gzip.decompress(picture)) for _, picture in pages]
    texts = [span.text for picture in pictures for span in picture.iterfind(".//{*}tspan") if span.text]
    return [box for boxes, _ in pages for box in boxes], texts


def test_bars_are_found_by_their_order_whatever_their_numbers(tmp_path):
    numbers = [f"X{bar % 3}" for bar in range(48)]
    path = write_score(tmp_path / "s.xml", parts=("Flute", "Oboe"), numbers=numbers)
    boxes, texts = pages_of(order_for(path, numbers=numbers))
    assert [box[0] for box in boxes] == list(range(1, 49))
    assert set(texts) - {"Flute", "Oboe"} <= set(numbers)
    assert len(texts) > 4


@pytest.mark.parametrize("parts", [1, 12])
def test_every_bar_lies_on_its_page_however_tall_the_system(tmp_path, parts):
    path = write_score(tmp_path / "s.xml", 12, parts=[f"Horn {number}" for number in range(parts)])
    boxes, _ = pages_of(order_for(path, 12, height=6))
    assert all(0 < left < right < 1 and 0 < top < bottom < 1 for _, left, top, right, bottom in boxes)


def test_a_part_gets_the_marks_of_the_top_staff_and_its_rests_are_gathered(tmp_path):
    mark = "<direction><direction-type><rehearsal>K</rehearsal></direction-type></direction>"
    path = write_score(tmp_path / "s.xml", 20, parts=("Flute", "Tuba"), extra={9: mark}, rests=range(3, 15))
    boxes, texts = pages_of(order_for(path, 20, part="P1"))
    assert [box[0] for box in boxes] == [1, 2, 3, 9, *range(15, 21)]
    assert "K" in texts
    assert "Flute" not in texts


def test_a_file_that_changed_is_not_shown_with_the_old_bars(tmp_path):
    with pytest.raises(FollowerError, match="changed"):
        Typesetting(order_for(write_score(tmp_path / "s.xml", 47)))


def test_an_engraving_is_cached_and_a_damaged_cache_is_rebuilt(tmp_path, monkeypatch):
    monkeypatch.setenv("FOLLOWER_CACHE", str(tmp_path))
    question = json.dumps(asdict(order_for(write_score(tmp_path / "s.xml", 4), 4))).encode() + b"\n1\n"

    def engrave():
        return subprocess.check_output([sys.executable, "-m", "follower.engraving.engraver"], input=question)

    first = engrave()
    assert engrave() == first  # verovio draws new ids each time
    (cached,) = (tmp_path / "engravings").iterdir()
    cached.write_bytes(cached.read_bytes()[:-100] + bytes(100))
    rebuilt = engrave()
    assert rebuilt != first
    assert rebuilt.split(b'"size"')[:2] == first.split(b'"size"')[:2]
