"""Written pitches: steps, keys and accidentals, and the neighbours that an ornament takes from them."""

from xml.etree.ElementTree import Element

from follower.errors import FollowerError
from follower.score.model import Ornament
from follower.score.text import number, plain

STEPS = {step: index for index, step in enumerate("CDEFGAB")}
SEMITONES = (0, 2, 4, 5, 7, 9, 11)
SHARPS = [STEPS[step] for step in "FCGDAEB"]
ACCIDENTALS = {
    "natural": 0,
    "sharp": 1,
    "natural-sharp": 1,
    "double-sharp": 2,
    "sharp-sharp": 2,
    "flat": -1,
    "natural-flat": -1,
    "flat-flat": -2,
}
ABOVE, BELOW = 1, -1
ORNAMENTS = {
    "trill-mark": (Ornament.TRILL, (ABOVE,)),
    "shake": (Ornament.TRILL, (ABOVE,)),
    "mordent": (Ornament.MORDENT, (BELOW,)),
    "inverted-mordent": (Ornament.MORDENT, (ABOVE,)),
    "turn": (Ornament.TURN, (ABOVE, BELOW)),
    "delayed-turn": (Ornament.TURN, (ABOVE, BELOW)),
    "vertical-turn": (Ornament.TURN, (ABOVE, BELOW)),
    "haydn": (Ornament.TURN, (ABOVE, BELOW)),
    "inverted-turn": (Ornament.TURN, (BELOW, ABOVE)),
    "delayed-inverted-turn": (Ornament.TURN, (BELOW, ABOVE)),
    "inverted-vertical-turn": (Ornament.TURN, (BELOW, ABOVE)),
}


class Spelling:
    """The key, accidentals and transposition in force on one staff. A degree counts steps up from C0."""

    def __init__(self) -> None:
        self.key = [0.0] * 7
        self.transposition = 0.0
        self.double = 0  # semitones to a second note that sounds with each
        self.clef = ""
        self.staff_type = "regular"
        self.accidentals: dict[int, float] = {}  # by degree, until the bar ends

    def set_key(self, key: Element) -> None:
        fifths = round(number(key.findtext("fifths"), "the key"))
        for order, step in enumerate(SHARPS):
            self.key[step] = (fifths - order + 6) // 7
        for name, alter in zip(key.findall("key-step"), key.findall("key-alter"), strict=False):
            self.key[_step(name.text)] = number(alter.text, "the key")

    def set_transposition(self, transpose: Element) -> None:
        octaves = number(transpose.findtext("octave-change"), "the transposition")
        self.transposition = number(transpose.findtext("chromatic"), "the transposition") + 12 * octaves
        double = transpose.find("double")
        self.double = 0 if double is None else 12 if double.get("above") == "yes" else -12

    def read(self, note: Element, pitch: Element) -> tuple[int, int]:
        """The degree of a note and the MIDI number that it sounds."""
        octave = round(number(pitch.findtext("octave"), "an octave", 4))
        degree = 7 * octave + _step(pitch.findtext("step"))
        written = pitch.findtext("alter")
        if written is None:  # some programs write the printed accidental alone
            alter = float(ACCIDENTALS.get(note.findtext("accidental", ""), 0))
        else:
            alter = number(written, "an alteration")
        self.accidentals[degree] = alter
        return degree, self._sounding(degree, alter)

    def neighbours(self, degree: int, sides: tuple[int, ...], marks: list[Element]) -> tuple[int, ...]:
        """The pitches beside a note, by the ornament's accidentals, else the bar's, else the key."""
        marked: dict[int, float] = {}
        for mark in marks:
            if mark.text in ACCIDENTALS:
                under = mark.get("placement") == "below" or ABOVE in marked
                side = sides[0] if len(sides) == 1 else BELOW if under else ABOVE
                marked[side] = ACCIDENTALS[mark.text]
        pitches = []
        for side in sides:
            unmarked = self.accidentals.get(degree + side, self.key[(degree + side) % 7])
            pitches.append(self._sounding(degree + side, marked.get(side, unmarked)))
        return tuple(pitch for pitch in pitches if 0 <= pitch <= 127)

    def _sounding(self, degree: int, alter: float) -> int:
        octave, step = divmod(degree, 7)
        return 12 * (octave + 1) + SEMITONES[step] + round(alter + self.transposition)


def _step(name: str | None) -> int:
    step = STEPS.get((name or "").strip().upper())
    if step is None:
        raise FollowerError(f"a note's step is '{plain(name)}', not one of A to G")
    return step
