"""The bounded buffer between the audio callback and its reader."""


class Ring:
    """One thread writes and one reads. Each moves only its own count, so neither takes a lock."""

    def __init__(self, size: int) -> None:
        self.overflows = 0  # times that it was full and began to drop blocks
        self._bytes = bytearray(size)
        self._written = self._read = 0
        self._full = False

    def write(self, block: memoryview) -> None:
        size = len(self._bytes)
        was_full, self._full = self._full, self._written - self._read + len(block) > size
        if self._full:
            self.overflows += not was_full
            return
        start = self._written % size
        first = min(len(block), size - start)
        self._bytes[start : start + first] = block[:first]
        self._bytes[: len(block) - first] = block[first:]
        self._written += len(block)

    def read(self) -> bytes:
        """All that is waiting."""
        start, count = self._read % len(self._bytes), self._written - self._read
        first = self._bytes[start : start + count]
        data = bytes(first + self._bytes[: count - len(first)])
        self._read += count
        return data
