"""The child process that engraves. Verovio holds the GIL for seconds, so it cannot share the tracker's.

It reads an `Order` as a line of JSON and answers with the first bar of each page. Then it answers each page
number with that page's bar boxes and its SVG. An answer is a line of JSON followed by `size` bytes.
"""

import gc
import io
import json
import sys
from pathlib import Path

import verovio

from follower._support.cache import Cached, code_key
from follower._support.messages import reason
from follower._support.system import lower_priority
from follower.engraving.edition import Order
from follower.engraving.typesetting import Typesetting
from follower.errors import FollowerError


def main() -> None:
    gc.disable()  # it would walk a million elements again and again
    lower_priority()  # tracking comes first
    try:
        _serve(Order(**json.loads(sys.stdin.readline())))
    except FollowerError as error:
        _send(_answer(error=str(error)))
    except OSError as error:
        _send(_answer(error=reason(error)))


def _serve(order: Order) -> None:
    cached = _cached(order)
    if earlier := _split(cached.recall() or b""):
        _send(earlier[0])
        for line in sys.stdin:
            _send(earlier[int(line)])
        return
    typesetting = Typesetting(order)
    first_bars = typesetting.first_bars()
    answers = {0: _answer(first_bars=first_bars, rows=typesetting.rows)}
    _send(answers[0])
    for number in map(int, sys.stdin):
        places, picture = typesetting.page(number)
        answers[number] = _answer(picture, places=places)
        if len(answers) > len(first_bars):  # now, since this process is ended once it has answered
            cached.remember(b"".join(answers[each] for each in sorted(answers)))
        _send(answers[number])


def _answer(data: bytes = b"", **fields: object) -> bytes:
    return json.dumps({**fields, "size": len(data)}).encode() + b"\n" + data


def _send(answer: bytes) -> None:
    sys.stdout.buffer.write(answer)
    sys.stdout.buffer.flush()


def _cached(order: Order) -> Cached:
    wanted = f"{order} {verovio.toolkit().getVersion()}".encode()
    return Cached("engravings", wanted, Path(order.path), code_key(__file__))


def _split(answers: bytes) -> list[bytes]:
    stream = io.BytesIO(answers)
    return [line + stream.read(json.loads(line)["size"]) for line in iter(stream.readline, b"")]


if __name__ == "__main__":
    main()
