"""From the settings of a piece to its score, pages and cues, and to a Follower for it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from follower._support.files import check_outputs
from follower.config.settings import PieceSettings, Settings
from follower.daemon.cue_lists import cues_of, distinct_marks
from follower.errors import FollowerError
from follower.events import Piece
from follower.inputs.midi_block import MIDI_RATE
from follower.pages.maps.choosing import find_page_map, page_map_path
from follower.score.load import load_score
from follower.score.names import find_bar, find_part
from follower.score.route import Navigator, Route

if TYPE_CHECKING:
    from follower.core.follow import Follower
    from follower.reference.earlier import EarlierTake


@dataclass(frozen=True)
class Plan:
    """A piece whose settings have been checked against its score."""

    piece: Piece
    settings: PieceSettings
    route: Route
    parts: tuple[int, ...]

    def earlier_take(self, progress: Callable[[float], None] | None = None) -> EarlierTake | None:
        if not self.settings.reference:
            return None
        from follower.alignment.learned import learned_take

        return learned_take(self.piece.score, self.piece.path, self.settings.reference, self.parts, progress)

    def follower(self, rate: int, progress: Callable[[float], None] | None = None) -> Follower:
        from follower.core.follow import (
            Follower,  # numba loads here, after all that could be wrong was checked
        )

        return Follower(
            self.piece.score,
            rate,
            midi=rate == MIDI_RATE,
            pages=self.piece.pages,
            lead=self.piece.lead,
            start=self.piece.start,
            route=self.route,
            pitch=self.settings.pitch,
            transpose=self.settings.transpose,
            parts=self.parts,
            reference=self.earlier_take(progress),
            progress=progress,
        )


def plan_run(settings: Settings, *audio: Path) -> list[Plan]:
    """Read every score, and make sure that nothing which the run reads would be overwritten."""
    plans = [plan_piece(piece, settings.output.teach) for piece in settings.pieces]
    check_outputs([settings.output.trace, settings.output.record], [*inputs_of(settings), *audio])
    cues = distinct_marks([plan.piece.cues for plan in plans])
    return [replace(plan, piece=replace(plan.piece, cues=own)) for plan, own in zip(plans, cues, strict=True)]


def inputs_of(settings: Settings) -> list[Path | None]:
    inputs = [settings.config]
    inputs += [app.preset for app in settings.output.apps if isinstance(app.preset, Path)]
    for piece in settings.pieces:
        inputs += [piece.score, piece.pdf, piece.reference, page_map_path(piece.score, piece.pdf)]
    return inputs


def plan_piece(settings: PieceSettings, teach: bool = False) -> Plan:
    score = load_score(settings.score)
    if settings.reference:
        from follower.inputs.recording import Recording

        with Recording(settings.reference):  # a bad file is refused before numba loads
            pass
    if settings.title:
        score = replace(score, title=settings.title)
    try:
        pages = find_page_map(score, settings.score, pdf=settings.pdf, names=settings.pages, teach=teach)
        start = find_bar(score, settings.start) if settings.start else None
        parts = tuple(sorted({find_part(score, name) for name in settings.parts}))
        route = Route(settings.repeats, settings.take, settings.skip, settings.cuts)
        Navigator(score, route)  # refuses a route that the score does not offer
        cues = cues_of(score, settings)
    except FollowerError as error:
        raise FollowerError(f"{settings.score.name}: {error}") from None
    piece = Piece(
        score, settings.score, pages, settings.pdf, cues, start, settings.lead, settings.keep_breaks
    )
    return Plan(piece, settings, route, parts)
