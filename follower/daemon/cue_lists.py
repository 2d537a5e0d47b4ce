"""The cues of a piece, from its rehearsal marks and its settings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from follower.config.settings import CueSettings, PieceSettings
from follower.errors import FollowerError
from follower.outputs.message_formats import osc_template
from follower.pages.cues import Cue
from follower.score.model import EPSILON, Score
from follower.score.names import find_bar


def cues_of(score: Score, settings: PieceSettings) -> tuple[Cue, ...]:
    """A cue that is named like the mark where it stands takes that mark's place."""
    own = list(dict.fromkeys(_cue(score, cue) for cue in settings.cues))
    taken = {(cue.name, cue.quarters) for cue in own}
    marks = [
        cue
        for mark, cue in _marks(score)
        if settings.mark_cues and not taken & {(mark, cue.quarters), (cue.name, cue.quarters)}
    ]
    return (*marks, *own)


def distinct_marks(pieces: Sequence[tuple[Cue, ...]]) -> list[tuple[Cue, ...]]:
    """The cues of a set list. A mark whose name another piece uses too gets its piece's number: 2-A."""
    uses = Counter(name for cues in pieces for name in {cue.name for cue in cues})
    return [
        tuple(
            replace(cue, name=f"{number}-{cue.name}") if cue.is_mark and uses[cue.name] > 1 else cue
            for cue in cues
        )
        for number, cues in enumerate(pieces, 1)
    ]


def _marks(score: Score) -> Iterator[tuple[str, Cue]]:
    """Each mark with its cue, named by as much as tells it from the others: A, 2:A or A@17."""
    marks = [(mark, number, bar) for number, bar in enumerate(score.bars, 1) for mark in bar.marks]
    in_score = Counter(mark for mark, _, _ in marks)
    in_movement = Counter((mark, bar.movement) for mark, _, bar in marks)
    for mark, number, bar in marks:
        name = f"{mark}@{number}" if in_movement[mark, bar.movement] > 1 else f"{bar.movement}:{mark}"
        yield mark, Cue(name if in_score[mark] > 1 else mark, bar.start, is_mark=True)


def _cue(score: Score, settings: CueSettings) -> Cue:
    if not settings.bar:
        raise FollowerError(f"the cue {settings.name or settings.send!r} needs a bar")
    name = settings.name or settings.bar
    number = find_bar(score, settings.bar)
    bar = score.bars[number - 1]
    count, unit = bar.metre
    offset = (settings.beat - 1) * 4 / unit
    if settings.beat > 1 and not score.beats_known:
        raise FollowerError(f"cue {name!r}: the beats could not be read from the pages, so give only a bar")
    if settings.beat > 1:
        offset -= score.before_pickup(number)
    if not -EPSILON <= offset < bar.length - EPSILON:
        raise FollowerError(f"cue {name!r}: bar {bar.number} in {count}/{unit} has no beat {settings.beat:g}")
    place = bar.start + offset
    repeated = any(jump.target <= place + EPSILON < jump.origin for jump in score.jumps)
    if not repeated and max(settings.passes, default=1) > 1:
        raise FollowerError(f"cue {name!r}: bar {bar.number} is not repeated, so it has only pass 1")
    if settings.send:
        osc_template(settings.send)
    return Cue(name, place, settings.send, settings.lead, settings.once, settings.passes)
