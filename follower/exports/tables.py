"""The time of each note as CSV, and labels for audio editors."""

import csv
from pathlib import Path

from follower._support.messages import printable
from follower._support.overwriting import writing_output
from follower.alignment.result import Alignment
from follower.score.names import bar_name

_NOTE_COLUMNS = (
    "time", "end", "bar", "offset", "printed", "take", "part", "pitch", "grace", "confidence", "heard",
    "instead",
)  # fmt: skip
_FORMULA_STARTS = ("=", "+", "-", "@")


def write_notes(path: Path, alignment: Alignment) -> None:
    score = alignment.score
    with writing_output(path, "notes") as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(_NOTE_COLUMNS)
        for (note, take, start, end, confidence), heard in alignment.heard_notes():
            number = score.bar_at(note.start)
            bar, part = score.bars[number - 1], score.parts[note.part]
            offset = round(max(note.start - bar.start, 0), 4)
            place = number, f"{offset:g}" if score.beats_known else "", _as_text(bar.number), take
            sound = _as_text(part.name), note.pitch, int(note.grace > 0)
            chances = f"{confidence:.3f}", f"{heard.chance:.3f}"
            table.writerow((f"{start:.3f}", f"{end:.3f}", *place, *sound, *chances, heard.instead))


def write_labels(path: Path, alignment: Alignment) -> None:
    """A label for each bar played: instants in a .csv for Sonic Visualiser, else regions for Audacity."""
    rows, take = [], 0
    for played in alignment.bars():
        words = [f"bar {bar_name(alignment.score, played.bar)}", *alignment.score.bars[played.bar - 1].marks]
        if played.take != take and len(alignment.takes) > 1:
            words.append(f"(take {played.take})")
        take = played.take
        rows.append((f"{played.start:.6f}", f"{played.end:.6f}", printable(" ".join(words))))
    with writing_output(path, "labels") as draft, draft.open("w", encoding="utf-8", newline="") as file:
        if path.suffix.lower() == ".csv":
            # A spreadsheet that splits at semicolons would find a new cell after one.
            instants = ((start, label.replace(";", ",")) for start, _, label in rows)
            csv.writer(file, lineterminator="\n").writerows(instants)
        else:
            file.writelines("\t".join(row) + "\n" for row in rows)


def _as_text(text: str) -> str:
    """Escape text that a spreadsheet would take for a formula, whether it splits at commas or semicolons."""
    cells = printable(text).split(";")
    return ";".join("'" + cell if cell.lstrip(' "').startswith(_FORMULA_STARTS) else cell for cell in cells)
