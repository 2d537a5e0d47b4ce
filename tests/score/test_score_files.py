"""The forms in which a score arrives, the files that are no score, and the limits."""

import io
import resource
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import pytest
from notation import BAR, CLOSE, OPEN, meta, midi, musicxml, note, played

from follower.errors import FollowerError
from follower.score.limits import Limit
from follower.score.load import load_score, musicxml_bytes
from follower.score.route import played_order

TITLE = "<work><work-title>Für Zoë</work-title></work>"
PLAIN = musicxml([BAR, note("D4") + CLOSE], [note("E3"), BAR], header=TITLE)
DOCTYPE = '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN" "partwise.dtd">'
CONTAINER = '<container><rootfiles><rootfile full-path="in/a.xml"/></rootfiles></container>'


def declared(encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>\r\n{PLAIN}'


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def timewise(text):
    partwise = ElementTree.fromstring(text)
    root = ElementTree.Element("score-timewise")
    root.extend(element for element in partwise if element.tag != "part")
    parts = partwise.findall("part")
    for measures in zip(*parts, strict=True):
        bar = ElementTree.SubElement(root, "measure", measures[0].attrib)
        for part, measure in zip(parts, measures, strict=True):
            ElementTree.SubElement(bar, "part", part.attrib).extend(measure)
    return ElementTree.tostring(root)


FORMS = {
    "utf-16": declared("UTF-16").encode("utf-16"),
    "utf-16 big end": ("\ufeff" + declared("UTF-16")).encode("utf-16-be"),
    "byte-order mark": declared("UTF-8").encode("utf-8-sig"),
    "windows": declared("windows-1252").encode("cp1252"),
    "blank first line": "\n" + declared("UTF-8"),
    "document type": DOCTYPE + PLAIN,
    "timewise": timewise(PLAIN),
    "compressed": zipped({"other.xml": "<a/>", "META-INF/container.xml": CONTAINER, "in/a.xml": PLAIN}),
    "zipped by hand": zipped({"a.musicxml": PLAIN, "__MACOSX/._a.musicxml": "junk"}),
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_score_and_the_same_engraving(saved, content):
    clean, path = saved(PLAIN), saved(content, "Größe 1.XML")
    assert load_score(path) == load_score(clean)
    assert load_score(path).title == "Für Zoë"
    assert musicxml_bytes(path) == musicxml_bytes(clean)
    assert load_score(saved(musicxml_bytes(path), "again.xml")) == load_score(clean)


def test_a_score_without_a_title_takes_its_file_name(saved):
    assert load_score(saved(musicxml([BAR]), "Air.xml")).title == "Air"


def test_thousands_of_bars(read):
    score = read([OPEN + BAR, BAR, BAR, BAR + CLOSE] * 1000)
    assert (len(score.bars), len(score.jumps), len(played_order(score))) == (4000, 1000, 1001)


BAD = {
    "empty": (b"", "is empty"),
    "cut xml": (PLAIN[:-40], "cut short"),
    "cut archive": (FORMS["compressed"][:-40], "cut short or damaged"),
    "cut midi": (midi(played(0, 60))[:-6], "cut short"),
    "broken xml": (PLAIN.replace("</step>", "", 1), "not well-formed XML .*line 1"),
    "wav": (b"RIFF\0\0\0\0WAVEfmt ", "audio, not a score"),
    "m4a": (b"\0\0\0\x18ftypM4A ", "audio, not a score"),
    "text": (b"X:1\nK:G\nGABc", "neither MusicXML .* nor MIDI"),
    "web page": ("<!DOCTYPE html><html><br></html>", "its root is <html>"),
    "musescore": (zipped({"a.mscx": "<museScore>"}), "MuseScore"),
    "other archive": (zipped({"a.txt": ""}), "names no score"),
    "encoding": (declared("Klingon"), "save it as UTF-8"),
    "no bars": ("<score-partwise/>", "no pitched notes"),
    "rests": (musicxml([note("r")]), "no pitched notes"),
    "drums": (midi(played(0, 36, channel=9)), "no pitched notes"),
    "no tracks": (midi(), "no pitched notes"),
    "type 2": (midi(played(0, 60), played(0, 62), kind=2), "type 0 or 1"),
    "duration": (PLAIN.replace(">48<", ">nan<"), "bar 1: a duration is 'nan'"),
    "divisions": (PLAIN.replace(">12<", ">0<"), "bar 1: <divisions> must be above 0"),
    "step": (PLAIN.replace(">D<", ">H<"), "bar 2: a note's step is 'H'"),
}


@pytest.mark.parametrize(("content", "message"), BAD.values(), ids=BAD)
def test_a_bad_file_gets_one_line_with_its_name_and_the_cause(saved, content, message):
    with pytest.raises(FollowerError, match=rf"\A.*score\.musicxml: .*{message}.*\Z"):
        load_score(saved(content))


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(FollowerError, match=r"gone\.mxl: no such file"):
        load_score(tmp_path / "gone.mxl")
    with pytest.raises(FollowerError, match="holds no JPEG or PNG image"):
        load_score(tmp_path)


def archive_that_claims(size):
    """Some 100 MB of blanks, under whatever size the archive's directory states."""
    data = bytearray(zipped({"a.xml": b"<score-partwise>" + b" " * 100_000_000}))
    field = data.rindex(b"PK\x01\x02") + 24
    data[field : field + 4] = size.to_bytes(4, "little")
    return bytes(data)


def laughs():
    entities = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))
    return f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><score-partwise>&e9;</score-partwise>'


EXCESSES = {
    "unpacked size": (lambda: archive_that_claims(Limit.XML_BYTES.most + 1), Limit.XML_BYTES.what),
    "false size": (lambda: archive_that_claims(100), "damaged"),
    "entities": (laughs, "declares XML entities"),
    "entities in utf-16": (lambda: laughs().encode("utf-16"), "declares XML entities"),
    "nesting": (lambda: musicxml(["<a>" * 100_000]), Limit.NESTING.what),
    "one comment": (lambda: f"<!--{'x' * 20_000_000}-->{PLAIN}", Limit.BAR_BYTES.what),
    "tags": (lambda: "<" * (Limit.TAGS.most + 1), Limit.TAGS.what),
    "bars": (lambda: musicxml([""] * (Limit.BARS.most + 1)), Limit.BARS.what),
    "notes": (lambda: musicxml(["<pitch></pitch>" * (Limit.NOTES.most + 1)]), "1,000,000 notes"),
    "parts": (lambda: musicxml(*[[BAR]] * (Limit.PARTS.most + 1)), Limit.PARTS.what),
    "long note": (lambda: musicxml([note(quarters=10**9)]), Limit.BAR_QUARTERS.what),
    "passes": (lambda: musicxml([BAR + CLOSE.replace("/>", ' times="999999"/>')]), Limit.PASSES.what),
    "signs": (lambda: musicxml([OPEN + CLOSE] * 3000), Limit.SIGNS.what),
    "returns": (lambda: musicxml([BAR + '<sound dacapo="yes"/>'] * 1000), Limit.RETURNS.what),
    "route": (lambda: musicxml([OPEN + BAR] * 40 + [BAR + CLOSE] * 40), Limit.ROUTE.what),
    "midi size": (lambda: midi() + bytes(Limit.MIDI_BYTES.most), Limit.MIDI_BYTES.what),
    "midi length": (lambda: midi(played(2**27, 60), resolution=1), Limit.QUARTERS.what),
    "midi bars": (lambda: midi([(0, meta(0x58, b"\1\7\0\0")), *played(10**7, 60)]), Limit.BARS.what),
}
LOAD_EACH = """
import sys
from follower.errors import FollowerError
from follower.score.load import load_score
from follower.score.route import played_order
for path in sys.argv[1:]:
    try:
        print(len(played_order(load_score(path))))
    except FollowerError as error:
        print(error)
"""


def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(saved, monkeypatch):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
        if sys.platform == "linux":  # macOS does not enforce it
            resource.setrlimit(resource.RLIMIT_AS, (400_000_000, 400_000_000))

    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # each thread reserves memory
    paths = [saved(make(), f"{index}.xml") for index, (make, _) in enumerate(EXCESSES.values())]
    done = subprocess.run(
        [sys.executable, "-c", LOAD_EACH, *paths], preexec_fn=cap, capture_output=True, text=True
    )
    assert done.stderr == ""
    for line, (_, message) in zip(done.stdout.splitlines(), EXCESSES.values(), strict=True):
        assert message in line


def test_musicxml_needs_no_heavy_import(saved):
    code = LOAD_EACH + "print({'numba', 'pretty_midi', 'mido', 'sounddevice'} & set(sys.modules))"
    done = subprocess.run([sys.executable, "-c", code, saved(PLAIN)], capture_output=True, text=True)
    assert done.stdout == "2\nset()\n"
