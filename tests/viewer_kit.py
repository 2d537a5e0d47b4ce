"""Scores, PDFs and a scripted daemon for the viewer's tests."""

import asyncio
import http.client
import json
import queue
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit
from xml.sax.saxutils import escape

import aiohttp
from PIL import Image, ImageDraw
from rig import PATIENCE

from follower.errors import FollowerError
from follower.events import (
    Commanded,
    GoTo,
    PageChanged,
    Piece,
    PieceChanged,
    Refused,
    StateChanged,
    TurnSpread,
)
from follower.pages.maps.choosing import find_page_map
from follower.position import Position, State
from follower.score.load import load_score
from follower.score.names import find_bar
from follower.web.server import Viewer

REPEAT_FROM = '<barline location="left"><repeat direction="forward"/></barline>'
REPEAT_TO = '<barline location="right"><repeat direction="backward"/></barline>'
COLOURS = [(200, 40, 40), (40, 160, 40), (40, 40, 200), (200, 160, 0), (160, 0, 160), (0, 160, 160)]


def write_score(path, bars=48, parts=("Flute",), title="Study", extra=None, rests=(), numbers=None):
    """Four quarters to a bar. `extra` is more XML for bars of the top part; the last part `rests` in some."""
    extra = extra or {}
    listing = "".join(
        f'<score-part id="P{index}"><part-name>{escape(name)}</part-name></score-part>'
        for index, name in enumerate(parts)
    )
    music = ""
    for index in range(len(parts)):
        music += f'<part id="P{index}">'
        for bar in range(1, bars + 1):
            notes = "".join(
                f"<note><pitch><step>{'CDEFGAB'[(bar * beat + index) % 7]}</step><octave>5</octave></pitch>"
                "<duration>1</duration><type>quarter</type></note>"
                for beat in range(4)
            )
            if bar in rests and index == len(parts) - 1:
                notes = '<note><rest measure="yes"/><duration>4</duration></note>'
            opening = (
                "<attributes><divisions>1</divisions><time><beats>4</beats><beat-type>4</beat-type></time>"
                "<clef><sign>G</sign><line>2</line></clef></attributes>"
            )
            more = extra.get(bar, "") if index == 0 else ""
            content = notes + more if more == REPEAT_TO else more + notes
            number = numbers[bar - 1] if numbers else bar
            music += f'<measure number="{number}">{opening * (bar == 1)}{content}</measure>'
        music += "</part>"
    path.write_text(
        f'<score-partwise version="4.0"><work><work-title>{escape(title)}</work-title></work>'
        f"<part-list>{listing}</part-list>{music}</score-partwise>",
        encoding="utf-8",
    )
    return path


def write_suite(path):
    """Three movements of 16 bars."""
    final = '<barline location="right"><bar-style>light-heavy</bar-style></barline>'
    return write_score(path, numbers=[*range(1, 17)] * 3, extra={16: final, 32: final})


def write_pdf(path, pages, margin=15):
    """Each page has four bands in a colour of its own, where systems would be."""
    images = [Image.new("RGB", (210, 297), "white") for _ in range(pages)]
    for index, image in enumerate(images):
        for top in (25, 90, 155, 220):
            ImageDraw.Draw(image).rectangle((margin, top, 195, top + 45), COLOURS[index % len(COLOURS)])
    images[0].save(path, save_all=True, append_images=images[1:], quality=95)
    return path


def piece_of(path, pdf=None, **options):
    score = load_score(path)
    return Piece(score, path, find_page_map(score, path, pdf=pdf, **options), pdf)


def position_at(score, bar, offset=0.0, *, time=0.0, state=State.FOLLOWING, sure=True, chance=0.5):
    ways = tuple((jump.origin, jump.target, chance) for jump in score.jumps)
    quarters = score.bars[bar - 1].start + offset
    return Position(time, bar, offset, 1, state, quarters, 120.0, 0.99, sure, -20.0, ways)


class Daemon:
    """A real viewer, told of positions by the test. It collects the commands that come back.

    Like a session, it answers turns by hand and refuses a bar that does not exist.
    """

    def __init__(self, *pieces, port=0, share=False, **options):
        self.commands, self.said, self.time = queue.Queue(), [], 0.0
        self.viewer = Viewer(port, share=share)
        try:
            self.run(*pieces, **options)
        except FollowerError:
            self.viewer.close()
            raise

    def run(self, *pieces, **options):
        self.pieces = pieces
        self.output = self.viewer.show(pieces, self._obey, self.said.append, **options)
        self.begin(0)
        self.send(StateChanged(State.WAITING))

    def begin(self, index):
        piece = self.pieces[index]
        self.score, self.pages, self.page = piece.score, piece.pages, piece.pages.number(1)
        self.send(PieceChanged(index, piece), PageChanged(self.page))

    def turn_to(self, page, by_hand=False):
        previous, self.page = self.page, page
        self.send(PageChanged(page, previous, by_hand))

    def _obey(self, command):
        if isinstance(command, TurnSpread):
            self.send(Commanded(command))
            self.turn_to(self.pages.turned(self.page, command.by, command.width), by_hand=True)
        try:
            if isinstance(command, GoTo):
                find_bar(self.score, command.bar)
            self.commands.put(command)
        except FollowerError as error:
            self.send(Refused(command, str(error)))

    def send(self, *events):
        self.output.send(events)

    def play(self, bar, offset=0.0, **how):
        self.time += 0.02
        self.send(position_at(self.score, bar, offset, time=self.time, **how))

    def command(self):
        return self.commands.get(timeout=PATIENCE)


class Socket:
    """A stand without a browser."""

    def __init__(self, url, **setup):
        self.known, self.received = {}, 0
        self._loop, self._thread = asyncio.new_event_loop(), ThreadPoolExecutor(1)
        self._run(self._open(url))
        self.set_up(**setup)

    def _run(self, work):
        """On another thread, since playwright may hold this one's event loop."""
        return self._thread.submit(self._loop.run_until_complete, work).result()

    async def _open(self, url):
        self._session = aiohttp.ClientSession()
        self._socket = await self._session.ws_connect(f"{url}socket")

    def set_up(self, show="", layout="one", width=20, height=8):
        self.send(show=show, layout=layout, width=width, height=height)

    def send(self, text=None, **message):
        self._run(self._socket.send_str(text or json.dumps(message)))

    def until(self, part, **wanted):
        """Read until each wanted field of that part has its value, or passes its test."""
        deadline = time.monotonic() + PATIENCE
        while not all(_is(self.known.get(part, {}).get(key), value) for key, value in wanted.items()):
            assert time.monotonic() < deadline, f"wanted {wanted}, and know {self.known}"
            self.known.update(self._run(self._socket.receive_json(timeout=PATIENCE)))
            self.received += 1
        return self.known[part]

    def close(self):
        self._run(self._socket.close())
        self._run(self._session.close())
        self._loop.close()
        self._thread.shutdown()


def _is(found, wanted):
    return wanted(found) if callable(wanted) else found == wanted


def fetch(url, **headers):
    """Status, headers and body."""
    address = urlsplit(url)
    with closing(http.client.HTTPConnection(address.netloc, timeout=PATIENCE)) as connection:
        connection.request("GET", address.path, headers=headers)
        reply = connection.getresponse()
        return reply.status, reply.headers, reply.read()


def bars_on(daemon, pages, picture):
    """The first and last bar of a picture."""
    bars = json.loads(fetch(f"{daemon.viewer.url}{pages['folder']}/{picture}/bars")[2])
    return bars["boxes"][0][0], bars["last"]
