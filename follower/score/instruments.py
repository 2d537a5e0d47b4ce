"""The General MIDI program, from 0, for an instrument's name or a MusicXML sound like `wind.reed.oboe`."""

import re

from follower.score.text import folded

PIANO, VOICE = 0, 52
# English, Italian, German, French and Spanish. The first match wins, so "bass clarinet" is no singer.
PROGRAMS = {
    r"english.?horn|cor anglais|corn[oi] ingles|englisch.?horn": 69,
    r"clarinet|klarinet|bass?et|cl\b": 71,
    r"(?:contra|contre|kontra)?(?:bassoon|basson|fagot)|bsn\b|fg\b": 70,
    r"sopran\w* sax|saxophone\.soprano": 64,
    r"tenor.?sax|saxophone\.tenor": 66,
    r"bariton\w* sax|saxophone\.baritone": 67,
    r"\w*sax": 65,
    r"recorder|\w*blockflot|flauto dolce|flute a bec": 74,
    r"piccolo(?! trump)|ottavino": 72,
    r"flute|flaut|\w*flote|travers|fl\b": 73,
    r"obo[ei]|hautbois|hoboe|ob\b": 68,
    r"trombon|\w*posaune|tbn\b": 57,
    r"trumpet|tromb[ae]|trompet|cornet|flugelhorn|clarino|tpt\b": 56,
    r"tuba|euphonium|sousaphone": 58,
    r"horn|waldhorn|corn[oi]\b|cors?\b|trompa|hn\b": 60,
    r"contrabass|contrebass|kontrabass|contrabajo|double.?bass|string bass|violone|cb\b|kb\b": 43,
    r"violoncel|violonchelo|cell[oi]|viola da gamba|gamb|continuo|vl?c\b": 42,
    r"viol[ae]s?\b|bratsche|vla\b": 41,
    r"violin|violon|geige|fiddle|vl?n\b|vl\b": 40,
    r"harpsichord|\w*cembalo|clavecin": 6,
    r"piano|klavier|fortepiano|pno\b": PIANO,
    r"harp|arpa|harfe": 46,
    r"bass guitar|electric bass|pluck\.bass|e-bass": 33,
    r"guitar|gitarre|chitarra|lute|laute|luth|mandolin|ukulele": 24,
    r"organ|orgel|orgue|harmonium": 19,
    r"accord[ei]on|akkordeon|fisarmonica|bandoneon": 21,
    r"celesta": 8,
    r"glockenspiel": 9,
    r"vibraphon": 11,
    r"marimba": 12,
    r"xylophon|xilofon": 13,
    r"timpan|pauke|timbal": 47,
    r"strings|streicher|archi\b|cordes": 48,
    r"voice|vocal|voc[ei]|voix|voz|\w*stimme|gesang|cant[ou]|chant|choir|cho?r[ou]?s?\b|coro|choeur"
    r"|sopran|mezzo|alt(?:os?|us|i)?\b|contralto|(?:counter)?tenor|bar[iy]ton"
    r"|bass(?:[oi]|es?|us)?\b|[satb]\.?$": VOICE,
}


def program_of(*names: str) -> int:
    """The program for the first of `names` that is recognised; the piano if none is."""
    for name in map(folded, filter(None, names)):
        for pattern, program in PROGRAMS.items():
            if re.search(rf"\b(?:{pattern})", name):
                return program
    return PIANO
