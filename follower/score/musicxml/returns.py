"""Each D.C. and D.S., with the Fine or the jump to the coda that it brings into force."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from follower.score.model import Jump, JumpKind
from follower.score.musicxml.sign_map import WORDS_REACH, Signs
from follower.score.musicxml.signs import TO_THE_SEGNO, Kind, Sign

NUMERALS = {"i": "1", "ii": "2", "iii": "3"}


def find_returns(signs: Signs, repeats: list[Jump], arrivals: Callable[[float], int]) -> Iterator[Jump]:
    """Each D.C. and D.S., then its Fine or coda jump. `arrivals` counts the passes of a place before any."""
    backs: list[Jump] = []
    for origin, sign in sorted({**signs.of[Kind.DA_CAPO], **signs.of[Kind.DAL_SEGNO]}.items()):
        back, stop = _jump_back(signs, origin, sign)
        if back.target >= origin:
            continue
        around = [repeat.origin for repeat in repeats if repeat.target < origin < repeat.origin]
        near = signs.barline(origin, -WORDS_REACH), origin
        back = replace(
            back,
            passes=tuple(map(int, sign.numbers)) or (1 if around else arrivals(origin),),
            with_repeats=any(near[0] <= at <= near[1] for at in signs.of[Kind.WITH_REPEATS]),
        )
        backs.append(back)
        yield back

        def times(at: float) -> range:
            """The pass numbers that a place may have after this D.C. or D.S."""
            earlier = sum(len(other.passes) for other in backs[:-1] if other.target < at < other.origin)
            first = arrivals(at) + earlier + 1
            return range(first if earlier else 1, first + len(backs[-1].passes))

        if exit_jump := _exit_jump(signs, back, sign.words, stop, times):
            if exit_jump.kind is JumpKind.FINE and sign.numbers:  # the rest of its repeat has been played
                exit_jump = replace(exit_jump, target=max(around, default=origin))
            yield replace(exit_jump, passes=(times(exit_jump.origin)[-1],))


def _jump_back(signs: Signs, origin: float, sign: Sign) -> tuple[Jump, float | None]:
    """The jump of a D.C. or D.S. sign, and the segno at which "al segno" ends its passage, if any."""
    segnos = [at for at in signs.of[Kind.SEGNO] if at < origin]
    is_dal_segno, stop = sign.kind is Kind.DAL_SEGNO, None
    if segnos and re.search(TO_THE_SEGNO, sign.words):
        if not is_dal_segno and signs.before(Kind.FINE, segnos[-1], origin):
            is_dal_segno = True  # the older use of the words
        elif len(segnos) > is_dal_segno:
            stop = segnos.pop()
    if is_dal_segno and segnos:
        named = [at for at in segnos if signs.name(Kind.SEGNO, at) == sign.text]
        return Jump(origin, max(named or segnos), JumpKind.DAL_SEGNO), stop
    return Jump(origin, _capo(signs, origin), JumpKind.DA_CAPO), stop


def _capo(signs: Signs, origin: float) -> float:
    """The target of a D.C. From a trio that numbers its bars anew, that is the start of the minuet."""
    start = signs.movement_start(origin)
    ends = [at for kind in (Kind.FINE, Kind.TRIO) for at in signs.of[kind] if start <= at < origin and at > 0]
    return signs.piece_start(min(ends)) if ends else start


def _exit_jump(
    signs: Signs, back: Jump, words: str, stop: float | None, times: Callable[[float], range]
) -> Jump | None:
    """The jump to the coda or the end that leaves the passage repeated by `back`, if there is one."""
    start, end = back.target, back.origin
    is_last = not any(
        signs.between(kind, end, signs.movement_end(end)) for kind in (Kind.DA_CAPO, Kind.DAL_SEGNO)
    )

    def in_force(kind: Kind) -> list[float]:
        """The places of the signs that apply to this pass, or else of those that name no pass."""
        named = {at: signs.of[kind][at].numbers for at in signs.before(kind, start, end)}
        due = [at for at, counts in named.items() if any(int(count) in times(at) for count in counts)]
        later = [at for at, counts in named.items() if is_last and max(counts, default=0) >= times(at).stop]
        return due or later or [at for at, counts in named.items() if not counts]

    fines = in_force(Kind.FINE)
    origins = (
        in_force(Kind.TO_CODA)
        if signs.before(Kind.TO_CODA, start, end)
        else signs.before(Kind.CODA, start, end)
    )
    if not origins and stop is not None and stop > start:
        return Jump(stop, end, JumpKind.FINE)
    if origins and not (fines and "fine" in words):
        origin = max(
            origins, key=lambda at: (_leads_on(signs, at, end), _numeral(signs, at) == _number(words), at)
        )
        return Jump(origin, coda_of(signs, origin, end), JumpKind.CODA)
    if signs.before(Kind.FINE, start, end):
        return Jump(fines[0], end, JumpKind.FINE) if fines else None
    for kind in (Kind.TRIO, Kind.BARLINE_FERMATA, Kind.FINAL_BAR):
        if stops := signs.before(kind, start, end):
            return Jump(stops[0], end, JumpKind.FINE)
    return None


def _codas(signs: Signs, after: float) -> list[float]:
    codas = (at for kind in (Kind.CODA, Kind.CODA_HEADING) for at in signs.of[kind])
    end = signs.movement_end(after)
    return sorted(at for at in codas if after <= at < end)


def coda_of(signs: Signs, origin: float, after: float) -> float:
    """The coda that a "To Coda" names, else the first after a place, else that place."""
    codas, name = _codas(signs, after), signs.name(Kind.TO_CODA, origin)
    return min([at for at in codas if name and signs.name(Kind.CODA, at) == name] or codas, default=after)


def _leads_on(signs: Signs, origin: float, after: float) -> bool:
    """Whether a "To Coda" names the first coda after a place."""
    name = signs.name(Kind.TO_CODA, origin)
    return bool(name) and any(signs.name(Kind.CODA, at) == name for at in _codas(signs, after)[:1])


def _numeral(signs: Signs, origin: float) -> str:
    return _number(signs.of[Kind.TO_CODA][origin].words if origin in signs.of[Kind.TO_CODA] else "")


def _number(words: str) -> str:
    """The number of the coda that words such as "al Coda II" name; "1" by default."""
    found = re.search(r"coda (i{1,3}|\d)\b", words)
    return NUMERALS.get(found[1], found[1]) if found else "1"
