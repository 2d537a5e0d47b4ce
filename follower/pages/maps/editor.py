"""Edits a PDF's page map. Each change is saved at once and can be undone; one that erases others asks."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from follower.errors import FollowerError
from follower.pages.maps.files import MapFiles
from follower.pages.maps.format import NO_MUSIC, UNKNOWN, entry_name
from follower.pages.maps.pdf_pages import (
    Entries,
    first_bars,
    opens_movement,
    out_of_order,
    page_list,
    unknown_pages,
    with_pickup,
)
from follower.score.model import Score
from follower.score.names import find_bar

MOST_NAMED = 4  # pages in the news of an Undo


@dataclass(frozen=True)
class Question:
    text: str
    accept: Callable[[], None]
    dismiss: Callable[[], object]


@dataclass(frozen=True)
class _Proposal:
    bar: int | None
    from_turn: bool


class MapEditor:
    """`advice` is the line for the stand, and `say` gets a line for each change."""

    def __init__(self, score: Score, files: MapFiles, say: Callable[[str], None]) -> None:
        self._score, self._files, self._say = score, files, say
        self.advice = ""
        self._stored = self.entries = self._read(files.own()) or {}
        backup = files.read_backup(score)
        self._undo = [] if backup is None or backup == self.entries else [backup]
        self._redo: list[Entries] = []
        self._confirmed: set[int] = set()  # pages typed or agreed to in this run
        self._proposals: dict[int, _Proposal] = {}  # by page, the newest last; they await an answer
        self._blank: list[int] = []  # pages that the player is asked about, since the piece has ended
        others = {*files.unbound(), *files.namesakes()} - {files.own()} if self.unknown else set()
        self._offers = {file: entries for file in sorted(others) if (entries := self._read(file))}

    @property
    def unknown(self) -> tuple[int, ...]:
        return unknown_pages(self._score, self.entries, self._files.count)

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    def name(self, page: int) -> str:
        """A page's entry as it is typed; empty if it is not known."""
        return entry_name(self._score, self.entries[page]) if page in self.entries else ""

    def typed(self, page: int, name: str) -> None:
        """Take a bar, `-` for no music, or `?` to forget the page."""
        self._refresh()
        self._proposals.pop(page, None)
        name = name.strip()
        if name == UNKNOWN:
            self._confirmed.discard(page)
            self._change(self._without([page]), f"Page {page} is not known.")
            return
        try:
            bar = None if name == NO_MUSIC else self._typed_bar(page, name)
        except FollowerError as error:
            self.advice = str(error)
            return
        if out_of_order(self.entries, page, bar):
            self._propose(page, bar, from_turn=False)
        else:
            self._confirm(page, bar)

    def typed_all(self, entries: Entries) -> None:
        self._confirmed, self._offers = set(entries), {}
        self._change(entries, "The pages that were given are saved.")

    def heard(self, page: int, bar: int, *, from_turn: bool = True) -> None:
        """Take a first bar that was found by ear. Only a turn may correct the page's earlier entry."""
        self._refresh()
        self._proposals.pop(page, None)
        if self.entries.get(page) == bar:
            self.advice = self._describe(page)
        elif self._needs_consent(page, bar) or (page in self.entries and not from_turn):
            self._propose(page, bar, from_turn)
        else:
            self._set(page, bar)
            # When all pages have moved, a later turn frees the earlier ones that waited.
            for other, proposal in reversed(list(self._proposals.items())):
                if proposal.from_turn and not self._needs_consent(other, proposal.bar):
                    self._set(other, proposal.bar)

    def withdraw(self, page: int, before: Entries) -> None:
        """Give a page the entry that it had in `before`, since the turn to it was taken back."""
        self._refresh()
        self._proposals.pop(page, None)
        if page not in self._confirmed and not out_of_order(self.entries, page, before.get(page)):
            earlier = {page: before[page]} if page in before else {}
            self._change({**self._without([page]), **earlier}, f"The turn to page {page} was taken back.")

    def piece_ended(self) -> None:
        """Say how far the map is known. The player is then asked whether the other pages have music."""
        pages = list(first_bars(self.entries))
        if unknown := self.unknown:
            self._blank = [page for page in unknown if pages and page > pages[0]]
            self.advice = f"Not yet known: {page_list(unknown)}."
        elif pages and self.entries == self._stored and not self._proposals:
            self.advice = (
                f"All pages are taught, with music on {page_list(pages)}, "
                f"and saved in {self._files.target().name}."
            )
        else:
            return
        self._say(self.advice)

    def question(self) -> Question | None:
        """What the player is asked now."""
        for page, proposal in reversed(self._proposals.items()):
            text = f"Does page {page} begin at bar {entry_name(self._score, proposal.bar)}?"
            if lost := out_of_order(self.entries, page, proposal.bar):
                text += f" That erases {page_list(lost)}."
            return Question(
                text, partial(self._confirm, page, proposal.bar), partial(self._proposals.pop, page)
            )
        for file in self._offers if self.unknown else ():
            text = f"{file.name} may be for another PDF. Take its pages for this one?"
            return Question(text, partial(self._take_offer, file), partial(self._offers.pop, file))
        if blank := [page for page in self._blank if page not in self.entries]:
            text = f"The piece has ended. Is there none of it on {page_list(blank)}?"
            return Question(text, partial(self._mark_blank, blank), self._blank.clear)
        return None

    def answer(self, text: str, yes: bool) -> None:
        """Answer the question with this text. An answer to one that is no longer asked does nothing."""
        self._refresh()
        if (question := self.question()) and question.text == text:
            if yes:
                question.accept()
            else:
                question.dismiss()
                self.advice = "Nothing was changed."

    def undo(self) -> None:
        self._step(self._undo, self._redo, "Undone.")

    def redo(self) -> None:
        self._step(self._redo, self._undo, "Redone.")

    def _step(self, source: list[Entries], sink: list[Entries], word: str) -> None:
        self._refresh()
        if not source:
            return
        old, self.entries = self.entries, source.pop()
        sink.append(old)
        self._proposals.clear()
        changed = sorted({page for page, _ in old.items() ^ self.entries.items()})
        self._confirmed = (self._confirmed | set(changed)) & self.entries.keys()
        details = (
            map(self._describe, changed) if len(changed) <= MOST_NAMED else [f"See {page_list(changed)}."]
        )
        self._save(" ".join([word, *details]))

    def _typed_bar(self, page: int, name: str) -> int:
        if not name:
            raise FollowerError(f"Type the first bar of this page, or {UNKNOWN} to forget it.")
        bar = find_bar(self._score, name)
        if page == 1 and not opens_movement(self._score, bar):
            raise FollowerError("The first page must begin at the first bar of a movement.")
        return bar if name.startswith("@") else with_pickup(self._score, bar)

    def _needs_consent(self, page: int, bar: int | None) -> bool:
        return page in self._confirmed or bool(out_of_order(self.entries, page, bar))

    def _propose(self, page: int, bar: int | None, from_turn: bool) -> None:
        self._proposals[page] = _Proposal(bar, from_turn)
        other = next(iter(out_of_order(self.entries, page, bar)), page)
        self.advice = f"Not changed yet. {self._describe(other)}"

    def _confirm(self, page: int, bar: int | None) -> None:
        self._confirmed -= set(out_of_order(self.entries, page, bar))
        self._confirmed.add(page)
        self._set(page, bar)

    def _set(self, page: int, bar: int | None) -> None:
        self._proposals.pop(page, None)
        entries = {**self._without(out_of_order(self.entries, page, bar)), page: bar}
        self._change(entries, self._describe(page, entries))

    def _take_offer(self, file: Path) -> None:
        offered, self._offers = self._offers[file], {}
        fitting = {page: bar for page, bar in offered.items() if not out_of_order(self.entries, page, bar)}
        self._change({**fitting, **self.entries}, f"The pages of {file.name} are taken over.")

    def _mark_blank(self, pages: list[int]) -> None:
        self._confirmed.update(pages)
        self._change({**self.entries, **dict.fromkeys(pages)}, f"No music on {page_list(pages)}.")
        self.piece_ended()

    def _without(self, pages: list[int]) -> Entries:
        return {page: bar for page, bar in self.entries.items() if page not in pages}

    def _describe(self, page: int, entries: Entries | None = None) -> str:
        entries = self.entries if entries is None else entries
        if bar := entries.get(page):
            return f"Page {page} begins at bar {entry_name(self._score, bar)}."
        return f"Page {page} has no music." if page in entries else f"Page {page} is not known."

    def _change(self, entries: Entries, news: str) -> None:
        if entries != self.entries:
            self._undo.append(self.entries)
            self._redo.clear()
            self.entries = entries
        self._save(news)

    def _save(self, news: str) -> None:
        self.advice = news
        if self.entries == self._stored:
            return
        try:
            self._files.save(self._score, self.entries)
            self._stored = self.entries
        except FollowerError as error:
            self.advice = f"{news} Not saved: {error}"
        self._say(self.advice)

    def _refresh(self) -> None:
        """Read the file again, in case a text editor or another run has changed it."""
        stored = self._read(self._files.own())
        if stored is not None and stored != self._stored:
            self._undo.append(self.entries)
            self._redo.clear()
            self._stored = self.entries = stored
            self._confirmed &= stored.keys()

    def _read(self, file: Path | None) -> Entries | None:
        with suppress(FollowerError):  # a map that no longer fits is what teaching replaces
            if file:
                return self._files.read(file, self._score)
        return None
