"""Runs the engraver processes, and keeps their pages for the stands that show them."""

import asyncio
import json
import secrets
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from follower._support.children import own_program, popen_options
from follower.engraving.edition import Order
from follower.errors import FollowerError
from follower.pages.page_map import PageMap

AT_ONCE = 3  # child processes
SPARE = 4  # finished engravings that no stand shows, kept for a tablet that is turned back or reconnects


@dataclass(frozen=True)
class EngravedPage:
    bars: range
    places: dict[str, Any]  # of its bars and notes, as `Typesetting.page` gives them
    gzipped_svg: bytes


class Engraving:
    """One score at one page size. `changed` is called when its pages are known, and when it ends."""

    def __init__(self, order: Order, slots: asyncio.Semaphore, changed: Callable[[], None]) -> None:
        self.folder = f"engraved/{secrets.token_hex(8)}"
        self.pages: PageMap | None = None
        self.rows = 0  # of the screen, if each page is one line
        self.error = ""
        self._engraved: dict[int, EngravedPage] = {}
        self._wanted: list[int] = []
        self._progress = asyncio.Event()
        self._changed = changed
        self.task = asyncio.create_task(self._run(order, slots))
        self.task.add_done_callback(lambda _: self._progress.set())
        self.task.add_done_callback(lambda _: changed())

    async def page(self, number: int) -> EngravedPage | None:
        """A page, as soon as it is engraved: it goes to the head of the queue."""
        if self.pages and 1 <= number <= self.pages.count and number not in self._engraved:
            self._wanted.append(number)
            while number not in self._engraved and not self.task.done():
                self._progress.clear()
                await self._progress.wait()
        return self._engraved.get(number)

    async def _run(self, order: Order, slots: asyncio.Semaphore) -> None:
        async with slots:
            try:
                await self._engrave(order)
            except FollowerError as error:
                self.error = str(error)
            except OSError, EOFError:
                self.error = "the engraver stopped"

    async def _engrave(self, order: Order) -> None:
        command, environment = own_program("follower.engraving.engraver")
        options = popen_options(
            env=environment, stdin=asyncio.subprocess.PIPE, stdout=asyncio.subprocess.PIPE
        )
        child = await asyncio.create_subprocess_exec(*command, limit=2**24, **options)
        try:
            layout, _ = await _ask(child, asdict(order))
            self.pages = PageMap((1, *layout["first_bars"][1:]), order.bars)
            self.rows = layout["rows"]
            self._changed()
            remaining = dict.fromkeys(range(1, self.pages.count + 1))
            while remaining:
                self._wanted = [number for number in self._wanted if number in remaining]
                number = next(iter(self._wanted or remaining))
                fields, picture = await _ask(child, number)
                del remaining[number]
                self._engraved[number] = EngravedPage(self.pages.bars_of(number), fields["places"], picture)
                self._progress.set()
        finally:
            with suppress(ProcessLookupError):
                child.kill()
            ended = asyncio.create_task(child.communicate())
            try:
                await asyncio.shield(ended)
            finally:
                await ended  # even if cancelled just now, or the child would outlive the loop


async def _ask(child: asyncio.subprocess.Process, question: object) -> tuple[dict[str, Any], bytes]:
    assert child.stdin and child.stdout
    child.stdin.write(json.dumps(question).encode() + b"\n")
    fields = json.loads(await child.stdout.readuntil())
    if "error" in fields:
        raise FollowerError(fields["error"])
    return fields, await child.stdout.readexactly(fields["size"])


class EngravingPool:
    """Stands that ask for the same pages share one engraving."""

    def __init__(self, changed: Callable[[], None]) -> None:
        self._engravings: dict[Order, Engraving] = {}
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._running: set[asyncio.Task[None]] = set()
        self._changed = changed

    def order(self, order: Order) -> Engraving:
        if order not in self._engravings:
            engraving = self._engravings[order] = Engraving(order, self._slots, self._changed)
            self._running.add(engraving.task)
            engraving.task.add_done_callback(self._running.discard)
        return self._engravings[order]

    def has(self, order: Order) -> bool:
        return order in self._engravings

    def find(self, folder: str) -> Engraving | None:
        return next((each for each in self._engravings.values() if each.folder == folder), None)

    def keep(self, used: Collection[Engraving]) -> None:
        """Give up unfinished work that no stand waits for, and forget the oldest of the rest."""
        unused = {order: each for order, each in self._engravings.items() if each not in used}
        spare = [order for order, each in unused.items() if each.task.done() and not each.error][-SPARE:]
        for order in unused.keys() - spare:
            self._engravings.pop(order).task.cancel()

    async def close(self) -> None:
        """Returns when every child process has ended."""
        self.keep(())
        await asyncio.gather(*self._running, return_exceptions=True)
