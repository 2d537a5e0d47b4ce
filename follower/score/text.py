"""Words and numbers from a score file, which may hold anything."""

import math
import unicodedata

from follower._support.messages import printable
from follower.errors import FollowerError

LONGEST_TEXT = 200


def plain(text: str | None) -> str:
    """One short line, free of the control and direction characters that a terminal would act on."""
    return printable(" ".join((text or "").split())[:LONGEST_TEXT]).strip()


def folded(text: str) -> str:
    """Without case or accents, for matching."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def number(text: str | None, what: str, default: float = 0.0) -> float:
    """Parse a number from the file. A malformed one raises FollowerError that names `what`."""
    if text is None or not text.strip():
        return default
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not abs(value) < 1e12:
        raise FollowerError(f"{what} is '{plain(text)}', which is not a usable number")
    return value
