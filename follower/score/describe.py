"""What `follower inspect` shows: a score as it was understood."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from follower._support.messages import counted
from follower.score.model import EPSILON, Jump, JumpKind, Score
from follower.score.names import bar_name
from follower.score.route import Route, played_order
from follower.score.text import plain

WIDTH = 100
LABEL_WIDTH = 11
PITCH_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
GLUE = "\0"  # stands for the spaces at which a line must not break


def describe(
    score: Score,
    first_bars: Sequence[int],
    route: Route | None = None,
    numbers: Sequence[int] = (),
    pdf: Sequence[str] = (),
) -> str:
    """`first_bars` holds the written bar, from 1, that begins each page.

    With a PDF, `numbers` are its numbers for those pages, and `pdf` is more lines about it.
    """
    lasts = [*(bar - 1 for bar in first_bars[1:]), len(score.bars)]
    spans = zip(numbers or range(1, len(first_bars) + 1), first_bars, lasts, strict=False)
    pages = [f"{page}: {_bars(score, first, last)}" for page, first, last in spans]
    marks = [
        f"{mark} at bar {bar_name(score, i)}" for i, bar in enumerate(score.bars, 1) for mark in bar.marks
    ]
    rows = {
        "Title": [plain(score.title)],
        "Bars": [_extent(score)],
        "Movements": _wrapped(_movements(score)) if score.bars[-1].movement > 1 else [],
        "Metre": _wrapped(_metres(score))
        if score.beats_known
        else ["not known, so no beat or tempo is shown"],
        "Tempo": [_tempo(score)],
        "Notes": _wrapped(_notes(score)),
        "Parts": [plain(line) for line in _parts(score)],
        "Repeats": [_jump(score, jump) for jump in score.jumps] or ["none"],
        "Route": _wrapped(_stretch(score, start, end) for start, end in played_order(score, route)),
        "Marks": _wrapped(marks or ["none"]),
        "Pages": [str(len(pages)), *_wrapped(pages)],
        "PDF": [plain(line) for line in pdf],
    }
    return "\n".join(
        f"{'' if index else label:{LABEL_WIDTH}}{line}"
        for label, lines in rows.items()
        for index, line in enumerate(lines)
    )


def _wrapped(items: Iterable[str]) -> list[str]:
    text = ", ".join(plain(item).replace(" ", GLUE) for item in items)
    lines = textwrap.wrap(text, WIDTH - LABEL_WIDTH, break_long_words=False, break_on_hyphens=False)
    return [line.replace(GLUE, " ") for line in lines]


def _bars(score: Score, first: int, last: int) -> str:
    if first == last:
        return f"bar {bar_name(score, first)}"
    return f"bars {bar_name(score, first)}-{bar_name(score, last)}"


def _extent(score: Score) -> str:
    count = len(score.bars)
    pickup = ", with a pickup" if count > 1 and score.before_pickup(1) > 0.01 else ""
    return f"{count}, numbered {bar_name(score, 1)} to {bar_name(score, count)}{pickup}"


def _movements(score: Score) -> Iterator[str]:
    for movement, bars in groupby(enumerate(score.bars, 1), key=lambda item: item[1].movement):
        written = [bar for bar, _ in bars]
        yield f"{movement}: {_bars(score, written[0], written[-1])}"


def _metres(score: Score) -> Iterator[str]:
    for (beats, unit), bars in groupby(enumerate(score.bars, 1), key=lambda item: item[1].metre):
        first = next(bars)[0]
        yield f"{beats}/{unit}" + (f" from bar {bar_name(score, first)}" if first > 1 else "")


def _tempo(score: Score) -> str:
    if not score.tempos:
        return "not stated"
    tempos = [round(tempo) for _, tempo in score.tempos]
    later = f", then between {min(tempos)} and {max(tempos)}" if len(set(tempos)) > 1 else ""
    return f"{tempos[0]} quarters a minute{later}"


def _notes(score: Score) -> list[str]:
    counts = Counter(str(note.ornament) for note in score.notes if note.ornament)
    counts["grace note"] = sum(note.grace > 0 for note in score.notes)
    counts["fermata"] = len(score.fermatas)
    return [str(len(score.notes)), *(counted(count, name) for name, count in counts.items() if count)]


def _parts(score: Score) -> Iterator[str]:
    pitches: list[list[int]] = [[] for _ in score.parts]
    for note in score.notes:
        pitches[note.part].append(note.pitch)
    for index, (part, played) in enumerate(zip(score.parts, pitches, strict=True), 1):
        if played:
            compass = f"{_pitch(min(played))} to {_pitch(max(played))}"
            notes = counted(len(played), "note")
            yield f"{index}. {part.name}: {notes}, {compass}, MIDI program {part.program + 1}"
        else:
            yield f"{index}. {part.name}: no pitched notes"


def _pitch(pitch: int) -> str:
    return f"{PITCH_NAMES[pitch % 12]}{pitch // 12 - 1}"


def _within(score: Score, bar: int, quarters: float) -> str:
    """A bar's name, with the quarters into it unless the place is one of its barlines."""
    written = score.bars[bar - 1]
    inside = written.start + EPSILON < quarters < written.end - EPSILON
    return bar_name(score, bar) + (f"+{quarters - written.start:.3g}" if inside else "")


def _stretch(score: Score, start: float, end: float) -> str:
    first, last = _within(score, score.bar_at(start), start), _within(score, score.bar_before(end), end)
    return first if first == last else f"{first}-{last}"


def _jump(score: Score, jump: Jump) -> str:
    origin = _within(score, score.bar_before(jump.origin), jump.origin)
    target = f"bar {_within(score, score.bar_at(jump.target), jump.target)}"
    if jump.target >= score.length - EPSILON:
        target = "the end"
    line = f"{jump.kind}: after bar {origin} to {target}"
    if jump.kind is JumpKind.ENDING:
        return f"{line}, on pass {' and '.join(map(str, jump.passes))}"
    return f"{line}, {len(jump.passes)} times" if len(jump.passes) > 1 else line
