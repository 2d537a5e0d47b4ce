"""Random music that is as crowded as real pages are. It only has to look right."""

import random
from dataclasses import dataclass, field

WHOLE = 192  # ticks
CLEFS = {"G": 34, "G8": 27, "F": 22, "C3": 28, "C4": 26, "C1": 32}  # the middle line, in scale steps from C0
METRES = [(4, 4), (3, 4), (2, 4), (6, 8), (2, 2), (3, 8), (9, 8), (12, 8), (5, 4), (7, 8), (6, 4), (3, 2)]
# Ways to fill a quarter, a dotted quarter and a half, in ticks; 16 and 8 are triplets.
QUARTER = [[48], [48], [24, 24], [24, 24], [12] * 4, [12] * 4, [36, 12], [24, 12, 12], [12, 12, 24]]
QUARTER += [[16] * 3, [8] * 6, [6] * 8, [18, 6, 18, 6], [12, 24, 12], [24, 6, 6, 6, 6], [24, 12, 3, 3, 3, 3]]
DOTTED = [[72], [48, 24], [24] * 3, [24] * 3, [12] * 6, [36, 12, 24], [24, 12, 12, 24], [24, 48]]
LONG = {96: [[96], [96], [72, 24], [24] * 4, [48, 48]], 144: [[144], [96, 48]], 192: [[192]]}
MARKS = ["staccato", "staccato", "accent", "tenuto", "staccatissimo", "fermata", "trill", "turn"]
BARLINES = ["double", "final", "repeat start", "repeat end", "repeat both"]


@dataclass
class Head:
    number: int  # printed as the head's colour, by which it is found again
    step: int  # above the middle line
    pitch: int  # scale steps from C0
    alter: int | None  # None: as the key has it
    tie_start: bool = False
    tie_stop: bool = False


@dataclass
class Chord:
    ticks: int
    heads: list[Head]  # none for a rest
    grace: bool = False
    small: bool = False
    beam: str = ""  # begin, continue or end
    tuplet: str = ""  # the same
    slur: str = ""
    mark: str = ""
    dynamic: str = ""
    tremolo: int = 0
    alternates: str = ""  # start or stop, of a tremolo between two chords
    rolled: bool = False
    clef: str = ""  # a change before it
    crosses: bool = False  # is printed on the staff below

    @property
    def written(self) -> int:
        if self.alternates:
            return 2 * self.ticks
        return self.ticks * 3 // 2 if self.ticks in (8, 16) else self.ticks

    @property
    def dotted(self) -> bool:
        return self.written % 9 == 0

    @property
    def value(self) -> int:
        """0 for a whole note, 1 for a half, and so on."""
        return (WHOLE // (self.written * 2 // 3 if self.dotted else self.written)).bit_length() - 1


@dataclass
class Bar:
    metre: tuple[int, int]
    key: int
    barline: str = ""  # at its end
    staves: list[list[list[Chord]]] = field(default_factory=list)  # voices; none for a bar's rest

    @property
    def ticks(self) -> int:
        return WHOLE * self.metre[0] // self.metre[1]


class Piece:
    def __init__(self, seed: int, staff_bars: int, for_lilypond: bool = False) -> None:
        rng = self.rng = random.Random(seed)
        self.heads: dict[int, tuple[Head, Chord]] = {}
        self.first_clefs = rng.choice(
            [["G", "F"]] * 5 + [[rng.choice(list(CLEFS))], ["G"], ["G8", "C3", "C4", "F"], ["G8", "G", "F"]]
        )
        self.piano = self.first_clefs == ["G", "F"]
        self.clefs = list(self.first_clefs)
        self.accidentals = rng.choice([0.05, 0.15, 0.3])
        self.rests = rng.choice([0.05, 0.1, 0.25])
        self.ties, self.clef_changes = rng.choice([0.2, 0.3, 0.5]), rng.choice([0.05, 0.1, 0.2])
        self.tremolos = 0 if for_lilypond else rng.choice([0, 0.1, 0.3])
        self.bars: list[Bar] = []
        metre, key = rng.choice(METRES), rng.randint(-7, 7)
        for _ in range(staff_bars // len(self.clefs)):
            if rng.random() < 0.2:
                metre = rng.choice(METRES if rng.random() < 0.85 else [(10, 8), (9, 16), (6, 16), (5, 8)])
            if rng.random() < 0.08:
                key = rng.randint(-7, 7)
            bar = Bar(metre, key, rng.choice(BARLINES) if rng.random() < 0.25 else "")
            crossing = not for_lilypond and self.piano and rng.random() < 0.1
            bar.staves = [self._voices(bar, staff, crossing) for staff in range(len(self.clefs))]
            self.bars.append(bar)

    def _voices(self, bar: Bar, staff: int, crossing: bool) -> list[list[Chord]]:
        rng = self.rng
        if rng.random() < (0.07 if self.piano else 0.2):
            return []
        if rng.random() < (0.3 if self.piano else 0.08):
            upper = self._voice(bar, staff, rng.randint(0, 7), self._last_chord(bar, staff, 0, 2))
            return [upper, self._voice(bar, staff, rng.randint(-7, -1), self._last_chord(bar, staff, 1, 2))]
        centre = round(rng.gauss(0, 5.5))
        return [
            self._voice(
                bar, staff, centre, self._last_chord(bar, staff, 0, 1), not crossing, crossing and not staff
            )
        ]

    def _last_chord(self, bar: Bar, staff: int, voice: int, voices: int) -> Chord | None:
        """The one from which a tie may cross the barline."""
        if self.bars and self.bars[-1].key == bar.key and len(self.bars[-1].staves[staff]) == voices:
            chord = self.bars[-1].staves[staff][voice][-1]
            return None if chord.crosses else chord
        return None

    def _rhythm(self, bar: Bar) -> list[list[int]]:
        rng, left, groups = self.rng, bar.ticks, []
        compound = bar.metre[1] == 8 and bar.metre[0] % 3 == 0
        beat, fills = (72, DOTTED) if compound else (48, QUARTER)
        usual, slow = rng.choice(fills), rng.choice([0.1, 0.3, 0.9])
        while left:
            longs = [ticks for ticks in LONG if ticks <= left and ticks % beat == 0]
            if longs and rng.random() < slow:
                group = rng.choice(LONG[rng.choice(longs)])
            elif left >= beat:
                group = usual if rng.random() < 0.6 else rng.choice(fills)
            else:
                group = [12] * (left // 12)
            groups.append(group)
            left -= sum(group)
        return groups

    def _voice(
        self,
        bar: Bar,
        staff: int,
        centre: int,
        last: Chord | None,
        changes_clef: bool = False,
        crosses: bool = False,
    ) -> list[Chord]:
        rng, chords = self.rng, []
        thickness = rng.choice([1, 1, 1, 2, 3, 4] if self.piano else [1, 1, 1, 1, 2])
        leap, small, step = rng.choice([1.5, 2, 5]), rng.random() < 0.04, centre
        staccato, flagged = rng.random() < 0.15, rng.random() < 0.08
        for group in self._rhythm(bar):
            clef = ""
            if changes_clef and rng.random() < self.clef_changes:
                clef = self.clefs[staff] = rng.choice(["G", "F", "F"] if self.piano else list(CLEFS))
            if not (clef or crosses) and sum(group) >= 96 and rng.random() < self.tremolos:
                chords += self._tremolo(sum(group), step, staff, thickness)
                continue
            made = []
            for index, ticks in enumerate(group):
                chord = Chord(ticks, [], small=small, clef="" if index else clef)
                before = (made or chords or [last])[-1]
                can_tie = before and before.heads and not (before.alternates or chord.clef or crosses)
                if rng.random() < self.rests * (1.5 if index in (0, len(group) - 1) else 0.2):
                    pass  # a rest
                elif can_tie and rng.random() < (0.02 if index else self.ties * (1 if chords else 1.7)):
                    for head in before.heads:
                        head.tie_start = True
                        self._head(chord, head.step, staff, head.alter).tie_stop = True
                else:
                    step = max(-14, min(14, round(step + rng.gauss((centre - step) / 3, leap))))
                    if not index and not clef and rng.random() < 0.06:
                        chords += self._graces(step, staff)
                    chord.crosses = crosses and rng.random() < 0.5
                    for each in self._stack(step, thickness):
                        self._head(chord, each, staff + chord.crosses, self._alter())
                    self._decorate(chord, staccato)
                made.append(chord)
            if group[0] in (8, 16):
                for chord, place in zip(made, _places(len(made)), strict=True):
                    chord.tuplet = place
            short = [chord for chord in made if chord.heads and chord.written < 48]
            if len(short) > 1 and not flagged:
                for chord, place in zip(short, _places(len(short)), strict=True):
                    chord.beam = place
            chords += made
        sounding = [chord for chord in chords if chord.heads and not chord.grace]
        while len(sounding) > 1 and rng.random() < 0.55:
            last = rng.randrange(1, len(sounding))
            sounding[rng.randrange(last)].slur, sounding[last].slur = "start", "stop"
            sounding = sounding[last + 1 :]
        return chords

    def _tremolo(self, ticks: int, step: int, staff: int, thickness: int) -> list[Chord]:
        strokes = self.rng.randint(1, 3)
        pair = [Chord(ticks // 2, [], tremolo=strokes, alternates=end) for end in ("start", "stop")]
        for chord in pair:
            for each in self._stack(max(-10, min(10, step + self.rng.randint(-4, 4))), thickness):
                self._head(chord, each, staff, self._alter())
        return pair

    def _stack(self, step: int, thickness: int) -> list[int]:
        rng = self.rng
        gaps = [
            rng.choice([1, 2, 2, 2, 2, 3, 3, 4, 5]) for _ in range(rng.randint(thickness // 2, thickness))
        ]
        gaps = [7] if thickness == 2 and rng.random() < 0.5 else gaps[: thickness - 1]
        steps = [step - sum(gaps) // 2 + sum(gaps[:count]) for count in range(len(gaps) + 1)]
        return [each for each in steps if abs(each) <= 16] or [step]

    def _alter(self) -> int | None:
        if self.rng.random() < self.accidentals:
            return self.rng.choices([-1, 0, 1, 2, -2], [5, 5, 5, 1, 0.7])[0]
        return None

    def _head(self, chord: Chord, step: int, staff: int, alter: int | None) -> Head:
        head = Head(len(self.heads) + 1, step, CLEFS[self.clefs[staff]] + step, alter)
        self.heads[head.number] = head, chord
        chord.heads.append(head)
        return head

    def _graces(self, step: int, staff: int) -> list[Chord]:
        count = self.rng.choice([1, 1, 2, 3])
        graces = [Chord(24 if count == 1 else 12, [], grace=True, beam=place) for place in _places(count)]
        for grace in graces:
            self._head(grace, step + self.rng.randint(-2, 3), staff, self._alter())
        return graces

    def _decorate(self, chord: Chord, staccato: bool) -> None:
        rng = self.rng
        chord.mark = "staccato" if staccato else rng.choice(MARKS) if rng.random() < 0.07 else ""
        if rng.random() < 0.03:
            chord.dynamic = rng.choice(["p", "pp", "f", "ff", "mf", "mp", "sf", "fp", "sfz"])
        if chord.ticks >= 48 and rng.random() < 0.02 + self.tremolos / 2:
            chord.tremolo = rng.randint(1, 3)
        chord.rolled = len(chord.heads) > 2 and rng.random() < 0.06


def _places(count: int) -> list[str]:
    return ["begin", *["continue"] * (count - 2), "end"] if count > 1 else [""]


def key_alter(key: int, pitch: int) -> int:
    place = "FCGDAEB".index("CDEFGAB"[pitch % 7])
    return int(place < key) - int(6 - place < -key)
