"""The follower as a plain object: samples or MIDI in, positions out, with no thread, clock or socket."""

import numpy as np
from numpy.typing import ArrayLike

from follower._support.arrays import Float32s, Records
from follower.core import arguments
from follower.core.listening import MIDI_TRACKING, Listener
from follower.features.frames import SILENCE_DB
from follower.inputs.midi_block import MidiBlock
from follower.observation.parameters import ObservationParameters
from follower.pages.page_state import PageState
from follower.position import FRAMES_PER_SECOND, Loop, Position, State
from follower.reference.earlier import EarlierTake
from follower.reference.rendering import Progress
from follower.score.model import Score
from follower.score.route import Repeats, Route
from follower.tracking.estimate import STATES
from follower.tracking.parameters import Parameters

_BARS_BEFORE_A_PAGE = 3  # a player turns by hand this far ahead at most


class Follower:
    """Follows one score, in sound or on a MIDI keyboard. Bars are written bars, counted from 1.

    Parameters
    ----------
    score : Score
        From `load_score`.
    rate : int
        Samples a second, from 4,000 to 768,000. MIDI needs none.
    midi : bool
        Follow the keys of a keyboard, given as `MidiBlock`, in place of samples.
    pages : list of int or str, or PageMap
        The first bar of each page. By default, the pages of the score.
    lead : float, optional
        How many bars early a page turns.
    start : int or str, optional
        The bar where the playing will begin, by count or by name.
    route : Route, or "auto", "all" or "none"
        Which repeats and jumps are taken.
    pitch : float, optional
        The frequency of A in Hz. It is found by ear unless given, and has no effect on MIDI.
    transpose : int, optional
        Semitones from the score to the playing. They are found by ear unless given.
    parts : list of int or str
        The parts that play, by index or by name. By default all do.
    reference : EarlierTake, optional
        From `learn_take`. With MIDI only its timing is used.
    progress : callable, optional
        Is told from 0 to 1 how far the synthesized reference is, if that has to be made.
    parameters, observation : optional
        The constants of the tracker and of the observation model, for benchmarks.

    Attributes
    ----------
    position : Position
        The latest one.
    pages : PageMap

    Raises
    ------
    FollowerError
        If an argument cannot be used. The message names the cause.

    Examples
    --------
    >>> score = load_score("sonata.mxl")
    >>> with Recording("take.wav") as take:
    ...     follower = Follower(score, take.rate, pages=[1, 17, 33])
    ...     for block in take.blocks():
    ...         follower.feed(block)
    >>> follower.position.bar, follower.page
    (40, 3)

    >>> follower = Follower(score, midi=True)
    >>> len(follower.feed(MidiBlock(100, [(5, 0x90, 60, 80)])))
    5
    """

    def __init__(
        self,
        score: Score,
        rate: int | None = None,
        *,
        midi: bool = False,
        pages: arguments.Pages = (),
        lead: float | None = None,
        start: int | str | None = None,
        route: Route | Repeats | None = None,
        pitch: float | None = None,
        transpose: int | None = None,
        parts: arguments.Parts = (),
        reference: EarlierTake | None = None,
        progress: Progress | None = None,
        parameters: Parameters | None = None,
        observation: ObservationParameters | None = None,
    ) -> None:
        self.score = arguments.score(score)
        self.pages = arguments.pages(score, pages)
        self._page_state = PageState(score, self.pages, arguments.lead(lead))
        start = None if start is None else arguments.bar(score, start)
        self._listener = Listener(
            score,
            rate,
            midi=midi,
            route=route,
            pitch=pitch,
            transpose=transpose,
            parts=parts,
            reference=reference,
            progress=progress,
            parameters=parameters or (MIDI_TRACKING if midi else Parameters()),
            observation=observation,
        )
        self._tracker = self._listener.tracker
        self._frames = 0
        self._paused = False
        ways = self._listener.navigator.jump_chances()
        self.position = Position(
            0.0, None, None, self.page, State.WAITING, None, 0.0, 0.0, False, SILENCE_DB, ways
        )
        if start is not None:
            self.go_to(start)
        # Loads the kernels now, so that the first real block is not kept waiting.
        self.feed(MidiBlock(0) if midi else np.zeros(0))

    @property
    def page(self) -> int:
        return self._page_state.page

    @property
    def movement(self) -> int:
        """The one that is being played, from 1."""
        return self.score.bars[(self.position.bar or 1) - 1].movement

    @property
    def pitch(self) -> float | None:
        """The frequency of A, once it is known."""
        return self._listener.key[0]

    @property
    def transpose(self) -> int | None:
        """Semitones from the score to the playing, once they are known."""
        return self._listener.key[1]

    @property
    def hearing(self) -> str | None:
        """Who is playing, such as "Viola" or "more than is written", once that is known."""
        return self._listener.hearing

    def feed(self, samples: ArrayLike | MidiBlock) -> list[Position]:
        """Follow the next block of the input. The result does not depend on how it is cut into blocks.

        Parameters
        ----------
        samples : np.ndarray [shape=(n,) or (n, channels)], or MidiBlock
            Floats or signed integers, of any length. A follower made with `midi=True` takes a MidiBlock.

        Returns
        -------
        positions : list of Position
            One for each 20 ms that the block completes.

        Examples
        --------
        >>> len(Follower(score, 48_000).feed(np.zeros(48_000)))
        50
        """
        positions: list[Position] = []
        for frames in self._listener.observe(samples):
            positions += self._hold(frames["level"]) if self._paused else self._follow(frames)
        if positions:
            self.position = positions[-1]
        return positions

    def go_to(self, bar: int | str) -> None:
        """Say where the playing will go on, and show that page.

        Parameters
        ----------
        bar : int or str
            A written bar by its count, or a bar's printed number or rehearsal mark as text. A name is
            looked for first in the movement that is being played.

        Examples
        --------
        >>> follower.go_to("B")
        """
        bar = arguments.bar(self.score, bar, self.movement)
        quarters = self.score.bars[bar - 1].start
        self._tracker.go_to(quarters)
        self._page_state.open_at(bar)
        self._stand_by(self.position._replace(bar=bar, offset=0.0, quarters=quarters))

    def turn_to(self, page: int) -> None:
        """Turn by hand. This wins over the follower's own choice, and tells the tracker where to look.

        Parameters
        ----------
        page : int
            From 1. A page beyond either end gives the first or the last.

        Examples
        --------
        >>> follower.turn_to(follower.page + 1)
        """
        if bars := self._page_state.turn_to(arguments.whole(page, "a page must be a whole number")):
            self.look_at(bars)
        self.position = self.position._replace(page=self.page)

    def look_at(self, bars: range) -> None:
        """Hint that the player is in these bars, or about to be. The page stays.

        Parameters
        ----------
        bars : range
            Written bars.

        Examples
        --------
        >>> follower.look_at(range(17, 25))
        """
        bars, all_bars = arguments.bars(bars), self.score.bars
        first, last = (min(max(bar, 1), len(all_bars)) - 1 for bar in (bars.start, bars.stop - 1))
        self._tracker.look_at(all_bars[max(first - _BARS_BEFORE_A_PAGE, 0)].start, all_bars[last].end)

    def pause(self) -> None:
        """Holds the place and the page, whatever is played."""
        self._paused = True
        self._tracker.interrupt()
        self._stand_by(self.position)

    def resume(self) -> None:
        """Follows again after `pause`, from the place that was held."""
        if self._paused:
            self._paused = False
            self._stand_by(self.position)

    def reopen(self, rate: int | None = None) -> None:
        """Say that the input is back after a gap. The place and the time are kept.

        Parameters
        ----------
        rate : int
            Of the samples that follow. MIDI needs none: its keys and pedals now count as released.

        Examples
        --------
        >>> follower.reopen(44_100)
        """
        self._listener.reopen(rate)
        self._tracker.interrupt()
        self._stand_by(self.position)

    def _stand_by(self, position: Position) -> None:
        self.position = position._replace(
            page=self.page,
            state=State.PAUSED if self._paused else State.WAITING,
            confidence=0.0,
            sure=False,
            halted=False,
            loop=None,
            ways=self._listener.navigator.jump_chances(),
        )

    def _hold(self, levels: Float32s) -> list[Position]:
        first, self._frames = self._frames + 1, self._frames + len(levels)
        return [
            self.position._replace(time=frame / FRAMES_PER_SECOND, level=level)
            for frame, level in enumerate(levels.tolist(), first)
        ]

    def _follow(self, frames: Records) -> list[Position]:
        levels = frames["level"]
        positions: list[Position] = []
        for rows in self._tracker.follow(frames):
            positions += self._positions(rows, levels[len(positions) : len(positions) + len(rows)])
        return positions

    def _positions(self, rows: Records, levels: Float32s) -> list[Position]:
        positions = []
        bar: int | None
        ways, shown, score = self._listener.navigator.jump_chances(), self._page_state, self.score
        for (quarters, tempo, confidence, state, sure, heard, halted, *loop), level in zip(
            rows.tolist(), levels.tolist(), strict=True
        ):
            self._frames += 1
            if quarters >= 0:
                bar = score.bar_at(quarters)
                offset = max(quarters - score.bar_starts[bar - 1], 0.0)
            else:
                bar = offset = quarters = None
            time = self._frames / FRAMES_PER_SECOND
            figures = (
                quarters,
                tempo,
                confidence,
                sure,
                level,
                ways,
                heard,
                halted,
                Loop(*loop) if loop[2] else None,
            )
            position = Position(time, bar, offset, shown.page, STATES[state], *figures)
            if shown.update(position) != position.page:
                position = position._replace(page=shown.page)
            positions.append(position)
        return positions
