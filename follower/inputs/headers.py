"""How long an audio file should be. Decoders read a file that was cut short without a word."""

import os
from typing import BinaryIO, Literal

MOST_32_BIT_BYTES = 2**32 + 8  # of a WAV or AIFF file whose header can count them

# Recorders put sizes near 2 GiB or 4 GiB in a header that they mean to finish later.
LEAST_PLACEHOLDER = 0x7F000000
_PLACEHOLDERS = range(LEAST_PLACEHOLDER, 0x80010000), range(0xFF000000, 2**32)
_BYTE_ORDERS: dict[bytes, Literal["little", "big"]] = {b"RIFF": "little", b"RIFX": "big", b"FORM": "big"}


def promised_size(file: BinaryIO) -> int | None:
    """The size in bytes that a WAV, RF64, W64, AIFF, CAF, AU or MP3 file states, if it states one."""
    file.seek(0)
    head = file.read(28)
    if order := _BYTE_ORDERS.get(head[:4]):
        return _unless_placeholder(int.from_bytes(head[4:8], order), 8)
    if head[:4] in (b"RF64", b"BW64") and head[12:16] == b"ds64":
        return _unless_unknown(int.from_bytes(head[20:28], "little"), 8)
    if head[:4] == b"riff":  # W64, whose size counts its header too
        return _unless_unknown(int.from_bytes(head[16:24], "little"), 0)
    if head[:4] == b".snd":
        return _unless_placeholder(int.from_bytes(head[8:12]), int.from_bytes(head[4:8]))
    return _caf_size(file) if head[:4] == b"caff" else _mp3_size(file, head[:10])


def bytes_per_second(file: BinaryIO) -> int:
    """The rate that the format chunk of a WAV or RF64 file states, or 0."""
    file.seek(12)
    while len(chunk := file.read(8)) == 8 and (size := int.from_bytes(chunk[4:], "little")):
        if chunk[:4] == b"fmt ":
            return int.from_bytes(file.read(12)[8:], "little")
        file.seek(size + size % 2, os.SEEK_CUR)
    return 0


def _unless_placeholder(size: int, header: int) -> int | None:
    return None if any(size in sizes for sizes in _PLACEHOLDERS) else size + header


def _unless_unknown(size: int, header: int) -> int | None:
    """A 64-bit size is left open with the largest value, signed or not."""
    return size + header if size < 2**62 else None


def _caf_size(file: BinaryIO) -> int | None:
    file.seek(8)
    while len(chunk := file.read(12)) == 12 and (size := int.from_bytes(chunk[4:])) < 2**40:
        if chunk[:4] == b"data":
            return file.tell() + size
        file.seek(size, os.SEEK_CUR)
    return None


def _mp3_size(file: BinaryIO, head: bytes) -> int | None:
    start = 0
    if head.startswith(b"ID3"):  # a tag comes first, with seven bits of its size in each byte
        start = 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(head[6:])))
    file.seek(start)
    frame = file.read(56)
    tag = max(frame.find(b"Xing\0\0\0"), frame.find(b"Info\0\0\0"))
    if not frame.startswith(b"\xff") or not 0 < tag <= len(frame) - 16 or frame[tag + 7] & 3 != 3:
        return None  # the two flags say that counts of frames and of bytes follow
    return start + int.from_bytes(frame[tag + 12 : tag + 16])
