"""Which existing files an output may replace: those that follower wrote, as the same kind of output.

A file's format does not show who wrote it: corrected note times or a user's own labels look just like ours.
So the digest of each output is kept, as the name of an empty file in the user's state folder.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from follower._support.files import has_content, replacing
from follower._support.messages import reason
from follower.errors import FollowerError

# As the options are named
Kind = Literal["trace", "report", "notes", "labels", "midi", "stereo", "draw", "out"]


@contextmanager
def writing_output(path: Path, kind: Kind) -> Iterator[Path]:
    """As `replacing`, and the digest of the finished file is recorded."""
    with replacing(path) as draft:
        yield draft
        if draft.is_file():
            with suppress(OSError):  # the output is whole, and replacing it will need --force
                receipt = _receipt(draft, kind)
                receipt.parent.mkdir(parents=True, exist_ok=True)
                receipt.touch()


def check_replaceable(path: Path, kind: Kind, has_own_form: Callable[[Path], bool] | None = None) -> None:
    """Refuse a file with content that is neither remembered as this kind nor passed by `has_own_form`."""
    try:
        if not has_content(path) or (has_own_form and has_own_form(path)) or _receipt(path, kind).exists():
            return
    except OSError as error:
        raise FollowerError(f"cannot tell whether {path} may be replaced: {reason(error)}") from None
    raise FollowerError(
        f"{path} exists, and is not an unchanged --{kind} file of follower's: "
        "choose another name, or give --force to overwrite it"
    )


def _receipt(path: Path, kind: Kind) -> Path:
    import platformdirs

    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return platformdirs.user_state_path("follower") / "outputs" / f"{kind}-{digest}"
