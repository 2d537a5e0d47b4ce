"""MusicXML as a document: unpacked, checked against the limits, and streamed one bar at a time."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import cast
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

from follower.errors import FollowerError
from follower.score.limits import Limit
from follower.score.text import plain

CHUNK = 1 << 16
CONTAINER = "META-INF/container.xml"
PARTWISE, TIMEWISE = "score-partwise", "score-timewise"
CUT_SHORT = {
    expat.errors.codes[message]
    for message in (
        expat.errors.XML_ERROR_NO_ELEMENTS,
        expat.errors.XML_ERROR_UNCLOSED_TOKEN,
        expat.errors.XML_ERROR_PARTIAL_CHAR,
    )
}


def unpack(data: bytes) -> bytes:
    """The score inside a compressed MusicXML or MuseScore file."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _member(archive, _score_name(archive))
    except FollowerError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        OSError,
        ValueError,
        OverflowError,
    ) as error:
        raise FollowerError(f"the compressed file is cut short or damaged ({plain(str(error))})") from None


def _score_name(archive: zipfile.ZipFile) -> str:
    names = archive.namelist()
    if own := [name for name in names if name.endswith(".mscx")]:
        return own[0]
    if CONTAINER in names:
        for _, element in _elements(_member(archive, CONTAINER)):
            if element.tag.endswith("rootfile") and element.get("full-path") in names:
                return element.attrib["full-path"]
    scores = [
        name
        for name in names
        if name.lower().endswith((".xml", ".musicxml")) and not name.startswith(("META-INF/", "__MACOSX/"))
    ]
    if len(scores) != 1:
        raise FollowerError("this zip archive is not compressed MusicXML: it names no score")
    return scores[0]


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    member = archive.getinfo(name)
    Limit.XML_BYTES.check(member.file_size)
    # Only for these two does zipfile bound what it unpacks in one step.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise FollowerError("the archive is not compressed with DEFLATE, as MusicXML requires")
    with archive.open(member) as stream:
        return stream.read(member.file_size)


def _refuse_declarations(prolog: bytes) -> None:
    """Entities and attribute defaults let a small file expand without bound, and no score needs them."""

    def refuse(*_: object) -> None:
        raise FollowerError("the file declares XML entities or attributes of its own, which are not read")

    def stop(*_: object) -> None:
        raise StopIteration

    parser = expat.ParserCreate()
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse
    parser.StartElementHandler = stop
    with suppress(StopIteration):
        parser.Parse(prolog, False)


def _elements(data: bytes) -> Iterator[tuple[Element, Element]]:
    """Each finished element of the two levels below the root, with its parent; and the root with itself."""
    data = data.lstrip()
    Limit.TAGS.check(data.count(b"<"))
    deepest = Limit.NESTING.most
    path: list[Element] = []
    last_bar = 0
    parser: ElementTree.XMLPullParser[Element] = ElementTree.XMLPullParser(("start", "end"))
    with _explained():
        _refuse_declarations(data[: Limit.BAR_BYTES.most])
        for start in range(0, len(data) + CHUNK, CHUNK):
            Limit.BAR_BYTES.check(start + CHUNK - last_bar)
            if start < len(data):
                parser.feed(data[start : start + CHUNK])
            else:
                parser.close()
            for event, element in cast(Iterator[tuple[str, Element]], parser.read_events()):
                if event == "start":
                    if not path:
                        yield element, element
                    path.append(element)
                    if len(path) > deepest:
                        Limit.NESTING.check(len(path))
                    continue
                path.pop()
                if 0 < len(path) <= 2:
                    last_bar = start if _is_music(path[-1], element) else last_bar
                    yield path[-1], element


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (ElementTree.ParseError, expat.ExpatError) as error:
        problem = "is cut short" if error.code in CUT_SHORT else "is not well-formed XML"
        raise FollowerError(f"the file {problem} ({error})") from None
    except FollowerError:
        raise
    except (LookupError, ValueError) as error:
        raise FollowerError(f"its encoding cannot be read ({plain(str(error))}); save it as UTF-8") from None


def _is_music(parent: Element, element: Element) -> bool:
    return {parent.tag, element.tag} == {"part", "measure"}


def stream(data: bytes) -> Iterator[tuple[str | None, Element]]:
    """Each header element with None, then each <measure> with the id of its part, in either form of score.

    An element leaves the tree as it is handed over, so that memory does not grow with the score.
    """
    Limit.NOTES.check(data.count(b"</pitch>"))  # before the work of reading them
    in_header = True
    for parent, element in _elements(data):
        if parent is element:
            if element.tag not in (PARTWISE, TIMEWISE):
                raise FollowerError(
                    f"this is XML but not a MusicXML score: its root is <{plain(element.tag)}>"
                )
        elif _is_music(parent, element):
            in_header = False
            del parent[:]
            if element.tag == "measure":
                yield parent.get("id", ""), element
            else:
                measure = Element("measure", parent.attrib)
                measure.extend(element)
                yield element.get("id", ""), measure
        elif parent.tag in (PARTWISE, TIMEWISE):
            del parent[:]
            if in_header and element.tag not in ("part", "measure"):
                yield None, element


def partwise(data: bytes) -> bytes:
    """The same score in the partwise form, in UTF-8, with no document type."""
    root = Element(PARTWISE, version="4.0")
    parts: dict[str, Element] = {}
    for part, element in stream(data):
        if part is None:
            root.append(element)
            continue
        if part not in parts:
            parts[part] = ElementTree.SubElement(root, "part", id=part)
        parts[part].append(element)
    return cast(bytes, ElementTree.tostring(root, encoding="UTF-8", xml_declaration=True))
