#!/usr/bin/env python3
"""Synthesize cases in which the score does not hold exactly what sounds, from music21's corpus.

Writes OUT/{tune,blind}/KIND/NAME with score.musicxml, recording.flac, truth.csv, route.csv and, where a
player skips rests, breaks.csv. No work is in both halves: tune on one, and measure the other at the end.
The truth has every onset that is played, also during the rests of a score that holds one part.

Needs `pip install music21 scipy`. Some of the corpus is not for commercial use: see its license.txt.
"""

import argparse
import csv
import importlib.util
import zlib
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile
from ensembles.arranging import few, lead_sheet, moved, own_part, reduction, sinking
from ensembles.playing import RATE, Studio, rubato
from ensembles.writing import write_musicxml

from follower import load_score
from follower.score.model import Part, Score

SCORE_BARS = 160  # the score goes on after the performance, so that a wrong jump has somewhere to land
QUARTET, CHOIR, WINDS = (40, 40, 41, 42), (52,), (73, 68, 71, 70)
SONG, CLARINET = (53, 0), (71, 0)
ORCHESTRA = (56, 56, 56, 47, 68, 68, 48, 48, 48, 52, 52, 52, 52, 19)

# Name: file in the corpus, quarters a minute, and the parts' General MIDI programs.
PIECES = {
    "haydn-74": ("haydn/opus74no1/movement1.mxl", 132, QUARTET),
    "mozart-458": ("mozart/k458/movement1.mxl", 160, QUARTET),
    "beethoven-18-1": ("beethoven/opus18no1/movement2.mxl", 62, QUARTET),
    "beethoven-59-3": ("beethoven/opus59no3/movement4.mxl", 240, QUARTET),
    "bach-328": ("bach/bwv328.mxl", 76, CHOIR),
    "monteverdi-3-1": ("monteverdi/madrigal.3.1.mxl", 120, CHOIR),
    "weber": ("weber/concertino_clarinet.mxl", 66, CLARINET),
    "handel": ("handel/rinaldo/Lascia_chio_pianga.mxl", 66, SONG),
    "mozart-155": ("mozart/k155/movement1.mxl", 126, QUARTET),
    "mozart-80": ("mozart/k80/movement1.mxl", 58, WINDS),
    "haydn-1": ("haydn/opus1no1/movement1.mxl", 165, QUARTET),
    "beethoven-18-4": ("beethoven/opus18no4.mxl", 140, QUARTET),
    "bach-371": ("bach/bwv371.mxl", 76, CHOIR),
    "bach-248-64": ("bach/bwv248.64-6.mxl", 84, ORCHESTRA),
    "monteverdi-3-6": ("monteverdi/madrigal.3.6.mxl", 120, CHOIR),
    "schumann-48-2": ("schumann_robert/opus48no2.mxl", 30, SONG),
    "schumann-trio": ("schumann_clara/opus17/movement3.xml", 66, (40, 42, 0)),
}


def how(arrange, *arguments, **options):
    return lambda piece, bars: arrange(piece, bars, *arguments, **options)


skipping = partial(how, few, skips_rests=True)
CASES = {
    "tune/own-part": [
        ("haydn-74", "viola", how(own_part, 2)),
        ("mozart-458", "violin-2-long-rest", how(own_part, 1, tacet=range(20, 38))),
        ("beethoven-59-3", "violin-1-enters-last", how(own_part, 0)),
        ("monteverdi-3-1", "inner-voice", how(own_part, 2)),
        ("weber", "clarinet", how(own_part, 0)),
    ],
    "blind/own-part": [
        ("mozart-155", "violin-2", how(own_part, 1)),
        ("beethoven-18-4", "viola-long-rest", how(own_part, 2, tacet=range(18, 30))),
        ("bach-248-64", "trumpet", how(own_part, 0)),
        ("bach-371", "tenor", how(own_part, 2)),
        ("schumann-trio", "cello", how(own_part, 1)),
    ],
    "tune/few": [
        ("bach-328", "alto-alone", how(few, (1,))),
        ("mozart-458", "inner-pair", how(few, (1, 2))),
        ("haydn-74", "players-change", how(few, (0, 1, 2, 3), (1,), (0, 3))),
        ("monteverdi-3-1", "skips-rests", skipping((3,))),
        ("weber", "skips-rests", skipping((0,))),
    ],
    "blind/few": [
        ("beethoven-18-4", "violin-2-alone", how(few, (1,))),
        ("mozart-80", "lower-pair", how(few, (2, 3))),
        ("mozart-155", "players-change", how(few, (0,), (0, 1, 2, 3), (2, 3))),
        ("monteverdi-3-6", "skips-rests", skipping((1,))),
        ("schumann-trio", "skips-rests", skipping((0,))),
    ],
    "tune/octave": [
        ("handel", "octave-down-with-piano", how(moved, 0, (-12,), alone=False)),
        ("bach-328", "tenth-down", how(moved, 0, (-16,), 53)),
        ("haydn-74", "two-octaves-down", how(moved, 0, (-24,), 42)),
        ("beethoven-18-1", "by-phrases", how(moved, 0, (0, -12, 0, 12), alone=False)),
    ],
    "blind/octave": [
        ("schumann-48-2", "octave-down-with-piano", how(moved, 0, (-12,), alone=False)),
        ("monteverdi-3-6", "tenth-down", how(moved, 0, (-15,), 53)),
        ("bach-371", "two-octaves-up", how(moved, 3, (24,), 73)),
        ("haydn-1", "by-phrases", how(moved, 0, (0, -12, 12, -12), 71)),
    ],
    "tune/rescored": [
        ("mozart-458", "reduction", reduction),
        ("beethoven-18-1", "reduction", reduction),
        ("handel", "lead-sheet", lead_sheet),
        ("bach-328", "lead-sheet-strummed", how(lead_sheet, strummed=True)),
        ("monteverdi-3-1", "sinks", how(sinking, 130)),
    ],
    "blind/rescored": [
        ("beethoven-18-4", "reduction", reduction),
        ("haydn-1", "reduction", reduction),
        ("mozart-80", "lead-sheet", lead_sheet),
        ("schumann-48-2", "lead-sheet-strummed", how(lead_sheet, strummed=True)),
        ("bach-371", "sinks", how(sinking, 170)),
    ],
}


def read_piece(corpus, name):
    """The opening of a piece in written order, without its repeats, grace notes and ornaments."""
    file, tempo, programs = PIECES[name]
    score = load_score(corpus / file)
    bars = [bar for bar in score.bars[:SCORE_BARS] if bar.movement == 1 and bar.length > 0]
    end = bars[-1].end
    notes = [note for note in score.notes if note.length > 0 and not note.optional and note.end <= end + 1e-6]
    programs = cycle(programs)
    return Score(
        name,
        tuple(Part(part.name, next(programs)) for part in score.parts),
        tuple(replace(bar, number=str(number)) for number, bar in enumerate(bars, 1)),
        tuple(notes),
        fermatas=score.fermatas,
        tempos=((0.0, tempo),),
    )


def skip_rests(rng, piece, notes, places, times):
    """Shorten each rest of two bars or more to a breath. Returns the times, and each rest's two ends."""
    times, rests, sounding = times.copy(), [], 0.0
    for note in sorted(notes, key=lambda note: note.start):
        if note.start - sounding >= 2 * piece.bars[piece.bar_at(sounding) - 1].full_length:
            stop, resume = np.interp((sounding, note.start), places, times)
            saved = max(resume - stop - rng.uniform(1, 2.5), 0)
            times -= np.interp(times, (stop, resume), (0, saved))
            rests.append((sounding, note.start))
        sounding = max(sounding, note.end)
    return times, rests


def make_case(folder, studio, piece, arrange, rng):
    tempo = piece.tempos[0][1] * rng.uniform(0.85, 1.15)
    places, times = rubato(rng, piece, tempo)
    times *= max(62 / times[-1], 1)
    seconds = rng.uniform(68, 92)

    def bars_played():
        return int(np.count_nonzero(np.interp([bar.end for bar in piece.bars], places, times) <= seconds))

    arranged = arrange(piece, bars_played())
    rests = []
    if arranged.skips_rests:
        notes = [note for player in arranged.players for note in player.notes]
        times, rests = skip_rests(rng, piece, notes, places, times)
    end = piece.bars[bars_played() - 1].end
    players = [
        player._replace(
            notes=[
                replace(n, length=min(n.length, end - n.start)) for n in player.notes if n.start < end - 0.01
            ]
        )
        for player in arranged.players
    ]
    clock = partial(np.interp, xp=places, fp=times + rng.uniform(1, 3))
    onsets = sorted({round(note.start, 5) for player in players for note in player.notes})
    samples = studio.record(rng, players, clock, clock(end) + 2.5, arranged.sinks)

    folder.mkdir(parents=True, exist_ok=True)
    soundfile.write(folder / "recording.flac", samples, RATE)
    write_musicxml(arranged.written, folder / "score.musicxml", arranged.chords)
    write_truth(folder, piece, onsets, clock)
    if breaks := [
        (clock(stop), clock(resume), "quiet", "skip") for stop, resume in rests if stop > 0 and resume < end
    ]:
        write_table(folder / "breaks.csv", "stop,resume,sound,move", breaks)
    print(f"{folder}: {len(samples) / RATE:.0f} s, {bars_played()} bars, {len(onsets)} onsets", flush=True)


def write_truth(folder, piece, onsets, clock):
    """A beat is the lower number of the time signature."""
    route, beat = [], 0.0
    for number, bar in enumerate(piece.bars, 1):
        route.append((number, beat, bar.metre[1] / 4, bar.length))
        beat += bar.length * bar.metre[1] / 4
    truth = []
    for onset in onsets:
        number, first_beat, per_quarter, _ = route[piece.bar_at(onset + 1e-4) - 1]
        offset = max(onset - piece.bars[number - 1].start, 0.0)
        truth.append((clock(onset), number, offset, first_beat + offset * per_quarter))
    write_table(folder / "route.csv", "bar,start_beat,beats_per_quarter,quarters", route)
    write_table(folder / "truth.csv", "time,bar,offset,beat", truth)


def write_table(path, header, rows):
    with path.open("w", newline="") as file:
        rounded = ([round(cell, 4) if isinstance(cell, float) else cell for cell in row] for row in rows)
        csv.writer(file).writerows([header.split(","), *rounded])


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("out", type=Path)
    parser.add_argument("--soundfont", type=Path, default=Path("/usr/share/sounds/sf2/FluidR3_GM.sf2"))
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other performances and rooms")
    parser.add_argument("--only", default="", help="make the cases whose path holds this text")
    arguments = parser.parse_args()
    music21 = importlib.util.find_spec("music21")
    if music21 is None:
        raise SystemExit("music21 is missing; install it with: pip install music21")
    corpus, studio = Path(music21.origin).with_name("corpus"), Studio(arguments.soundfont)
    for kind, cases in CASES.items():
        for piece, variant, arrange in cases:
            if arguments.only in (name := f"{kind}/{piece}-{variant}"):
                rng = np.random.default_rng([arguments.seed, zlib.crc32(name.encode())])
                make_case(arguments.out / name, studio, read_piece(corpus, piece), arrange, rng)


if __name__ == "__main__":
    main()
