"""Each movement begins a new line, under its title."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from follower.engraving.measures import nested

_NUMBERED = re.compile(r"\s*(?:[IVX]+|\d+)(?:[.)]|\s|$)")


def head_movements(parts: Sequence[Element], first_bars: Sequence[int], keep_breaks: bool) -> None:
    """Change the parts in place. Unless `keep_breaks`, these are then the only breaks that they state."""
    for part in () if keep_breaks else parts:
        for breaks in part.iterfind("measure/print"):
            breaks.attrib.clear()
    for number, bar in enumerate(first_bars, 1):
        if bar > len(parts[0]):
            break
        measure = parts[0][bar - 1]
        if bar > 1 and measure.find("print[@new-page='yes']") is None:
            measure.insert(0, Element("print", {"new-system": "yes"}))
        if not any(_NUMBERED.match(words.text or "") for words in measure.iter("words")):
            title = nested("direction", "direction-type", "words", text=f"Movement {number}")
            title[0][0].attrib.update({"font-weight": "bold", "font-style": "normal"})
            title.set("placement", "above")
            first = next((at for at, child in enumerate(measure) if child.tag in ("note", "forward")), 0)
            measure.insert(first, title)  # after the tempo, so that it is drawn above that
