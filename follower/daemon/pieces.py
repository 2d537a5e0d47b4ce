"""From the settings of a piece to its score, pages and cues, and to a Follower for it."""

import os
from collections.abc import Callable, Sequence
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
from follower.pages.maps.pdf_pages import PdfPages, movement_start
from follower.pages.page_map import PageMap
from follower.score.load import load_score
from follower.score.model import Score
from follower.score.movements import find_movement, with_verses
from follower.score.names import find_bar, find_part, within_movement
from follower.score.omr.layout import Layout
from follower.score.printed import Progress, is_printed, matched_layout, page_files, read_printed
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


def plan_run(settings: Settings, *audio: Path, progress: Progress | None = None) -> list[Plan]:
    """Read every score, and make sure that nothing which the run reads would be overwritten.

    `progress` is told of the pages of each PDF as they are read.
    """
    plans = [plan_piece(piece, settings.output.teach, progress) for piece in settings.pieces]
    check_outputs([settings.output.trace, settings.output.record], [*inputs_of(settings), *audio])
    cues = distinct_marks([plan.piece.cues for plan in plans])
    return [replace(plan, piece=replace(plan.piece, cues=own)) for plan, own in zip(plans, cues, strict=True)]


def inputs_of(settings: Settings) -> list[Path | None]:
    inputs = [settings.config]
    inputs += [app.preset for app in settings.output.apps if isinstance(app.preset, Path)]
    for piece in settings.pieces:
        pdfs = pdfs_of(piece)
        inputs += [file for path in (piece.score, *pdfs) for file in page_files(path)]
        inputs += [page_map_path(piece.score, pdf) for pdf in pdfs] or [page_map_path(piece.score, None)]
        inputs.append(piece.reference)
    return inputs


def pdfs_of(settings: PieceSettings) -> list[Path]:
    """The pages that a stand can show, each once. The first gives `page`; a printed score comes last."""
    paths = [*settings.pdfs, settings.score] if is_printed(settings.score) else settings.pdfs
    return list({os.path.realpath(path): path for path in paths}.values())


def plan_piece(settings: PieceSettings, teach: bool = False, progress: Progress | None = None) -> Plan:
    reading = read_printed(settings.score, progress) if is_printed(settings.score) else None
    score = reading.score if reading else load_score(settings.score)
    if settings.reference:
        from follower.inputs.recording import Recording

        with Recording(settings.reference):  # a bad file is refused before numba loads
            pass
    if settings.title:
        score = replace(score, title=settings.title)

    def pages_in(pdf: Path | None, names: Sequence[str] = (), teach: bool = False) -> PageMap:
        def layout(pdf: Path) -> Layout:
            return (
                reading.layout if reading and pdf == settings.score else matched_layout(pdf, score, progress)
            )

        return find_page_map(score, settings.score, pdf=pdf, names=names, teach=teach, read=layout)

    pdfs = pdfs_of(settings)
    try:
        movement = find_movement(score, settings.movement or 1)
        start = movement.bars.start if settings.movement else None
        start = find_bar(score, settings.start, movement.number) if settings.start else start
        parts = tuple(sorted({find_part(score, name) for name in settings.parts}))
        route = _route(score, settings)
        if settings.verses:
            score, route = with_verses(score, route, movement, settings.verses)
        Navigator(score, route)  # refuses a route that the score does not offer
        cues = cues_of(score, settings)
        pages = pages_in(pdf := next(iter(pdfs), None), settings.pages, teach)
        others = tuple((other, found) for other in pdfs[1:] if isinstance(found := pages_in(other), PdfPages))
    except FollowerError as error:
        raise FollowerError(f"{settings.score.name}: {error}") from None
    start = start or _later_movement(score, pages)
    piece = Piece(score, settings.score, pages, pdf, cues, start, settings.lead, settings.keep_breaks, others)
    if settings.show_transposed:
        piece = replace(piece, transpose=settings.transpose)
    return Plan(piece, settings, route, parts)


def _route(score: Score, settings: PieceSettings) -> Route:
    """Its bars are looked for first in the movement that was chosen."""

    def named(bars: Sequence[str]) -> tuple[str, ...]:
        return tuple(within_movement(score, bar, settings.movement) for bar in bars)

    cuts = tuple((last, first) for last, first in map(named, settings.cuts))
    return Route(settings.repeats, named(settings.take), named(settings.skip), cuts)


def _later_movement(score: Score, pages: PageMap) -> int | None:
    """The first bar of matched pages, if they begin with a later movement than the score."""
    if isinstance(pages, PdfPages) and pages.layout and score.bars[pages.first_printed - 1].movement > 1:
        return movement_start(score, pages.first_printed)
    return None
