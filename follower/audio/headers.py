"""How long an audio file should be. Decoders read a file that was cut short without a word."""

from typing import BinaryIO, Literal

_PLACEHOLDER = 0x7F000000  # recorders put sizes from here up in a header that they mean to finish later
_BYTE_ORDERS: dict[bytes, Literal["little", "big"]] = {b"RIFF": "little", b"FORM": "big"}


def promised_size(file: BinaryIO) -> int | None:
    """The size in bytes that the header of a WAV, AIFF or MP3 file states, if it states one."""
    file.seek(0)
    head = file.read(10)
    if order := _BYTE_ORDERS.get(head[:4]):
        size = int.from_bytes(head[4:8], order)
        return size + 8 if size < _PLACEHOLDER else None
    start = 0
    if head.startswith(b"ID3"):  # a tag comes first, with seven bits of its size in each byte
        start = 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:])))
    file.seek(start)
    frame = file.read(56)
    tag = max(frame.find(b"Xing\0\0\0"), frame.find(b"Info\0\0\0"))
    if not frame.startswith(b"\xff") or not 0 < tag <= len(frame) - 16 or frame[tag + 7] & 3 != 3:
        return None  # the two flags say that counts of frames and of bytes follow
    return start + int.from_bytes(frame[tag + 12 : tag + 16])
