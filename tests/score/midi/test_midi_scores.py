import os
import subprocess
import sys

import pytest
from notation import meta, midi, onsets, played

from follower.score.load import load_score, musicxml_bytes

SCALE = [event for step, pitch in enumerate((60, 62, 64, 65)) for event in played(480 * step, pitch)]
SCALE_ONSETS = [(0, 60), (1, 62), (2, 64), (3, 65)]


def tempo(quarters_a_minute):
    return meta(0x51, (60_000_000 // quarters_a_minute).to_bytes(3))


def metre(beats, halvings):
    return meta(0x58, bytes([beats, halvings, 24, 8]))


@pytest.fixture
def load(saved):
    return lambda *tracks, **options: load_score(saved(midi(*tracks, **options), "score.mid"))


def test_types_0_and_1_give_the_same_score(load):
    header, bass = [(0, metre(3, 2)), (0, tempo(100))], played(0, 48, channel=1)
    single, several = load(header + SCALE + bass, kind=0), load(header, SCALE, bass)
    assert sorted(onsets(single)) == sorted(onsets(several)) == [(0, 48), *SCALE_ONSETS]
    assert single.bars == several.bars
    assert len(single.parts) == len(several.parts) == 2


def test_tempo_and_metre_outside_the_first_track(load):
    score = load([], [*SCALE, (0, metre(1, 2)), (480, metre(6, 3)), (0, tempo(60)), (960, tempo(150))])
    assert [(bar.length, bar.metre) for bar in score.bars] == [(1, (1, 4)), (3, (6, 8))]
    assert score.tempos == ((0, 60), (2, 150))
    assert onsets(score) == SCALE_ONSETS


def test_no_metre_means_common_time(load):
    assert [(bar.number, bar.length) for bar in load(SCALE + played(1920, 67)).bars] == [("1", 4), ("2", 4)]


def test_a_late_release_opens_no_new_bar(load):
    assert len(load(played(0, 60, 1925)).bars) == 1


@pytest.mark.parametrize(
    "odd",
    [
        meta(0x59, b"\x10\xff"),
        meta(0x4B, b"unknown"),
        meta(0x54, b"\xff" * 5),
        metre(0, 2),
        meta(0x51, bytes(3)),
    ],
    ids=["key", "unknown", "time code", "metre", "tempo"],
)
def test_an_invalid_or_unknown_meta_event_changes_nothing(load, odd):
    assert onsets(load([*SCALE, (700, odd)])) == SCALE_ONSETS


def test_a_very_long_file(load):
    score = load(played(0, 60) + played(30_000 * 8_000, 62), resolution=30_000)
    assert (len(score.bars), onsets(score)) == (2001, [(0, 60), (8000, 62)])


def test_drums_give_no_pitches(load):
    score = load(SCALE, played(0, 36, channel=9))
    assert (onsets(score), len(score.parts)) == (SCALE_ONSETS, 1)


def test_notes_that_are_never_released(load):
    score = load([played(0, 60)[0], played(480, 60)[0], *played(9600, 62)])
    assert [(note.start, note.length) for note in score.notes] == [(0, 1), (1, 4), (20, 1)]


def test_a_key_struck_again_before_its_release(load):
    score = load(played(0, 60, 500) + played(480, 60, 480))
    assert [(note.start, note.length) for note in score.notes] == [(0, 1), (1, 1)]


def test_played_chords_share_one_start_and_quick_written_notes_do_not(load):
    chords = played(7, 60) + played(19, 64) + played(33, 67) + played(470, 62) + played(480, 65)
    assert [note.start for note in load(chords).notes] == [7 / 480] * 3 + [1, 1]
    assert [note.start for note in load(played(0, 60, 30) + played(30, 62, 30)).notes] == [0, 1 / 16]


def test_played_notes_that_fall_on_the_grid_by_chance_still_make_a_chord(load):
    chord = played(0, 60) + played(1, 62) + played(4, 64) + played(5, 67)
    assert {note.start for note in load(chord, resolution=96).notes} == {0}


def test_names_programs_and_markers(load):
    conductor = [(0, meta(3, b"Trio")), (0, b"\xc1\x47"), (1920, meta(6, b"B"))]
    score = load(conductor, [(0, meta(3, b"Cello")), *SCALE], played(1920, 70, channel=1))
    assert (score.title, score.bars[1].marks) == ("Trio", ("B",))
    assert [(part.name, part.program) for part in score.parts] == [("Cello", 42), ("Clarinet", 71)]


def test_only_a_lasting_change_of_tempo_is_a_section(load):
    tempos = [(0, tempo(60)), (1920, tempo(30)), (2400, tempo(62)), (4800, tempo(140))]
    assert load(tempos + played(0, 60, 9600)).sections == (10,)


def test_time_code_in_place_of_beats(load):
    assert onsets(load(played(1000, 60), resolution=0xE728)) == [(2, 60)]  # 25 frames of 40 ticks a second


def test_a_riff_wrapper(saved):
    path = saved(b"RIFF\0\0\0\0RMIDdata\0\0\0\0" + midi(SCALE), "score.rmi")
    assert (onsets(load_score(path)), musicxml_bytes(path)) == (SCALE_ONSETS, None)


@pytest.mark.parametrize(
    "setup", ["pass", "import ctypes.util; ctypes.util.find_library = lambda name: None"]
)
def test_reading_is_silent_with_or_without_fluidsynth(saved, setup):
    code = f"{setup}; import sys; from follower.score.load import load_score; load_score(sys.argv[1])"
    path = saved(midi([], [*SCALE, (0, tempo(90))]))
    done = subprocess.run(
        [sys.executable, "-c", code, path], capture_output=True, env=os.environ | {"CI": "1"}
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_names_and_markers_in_the_encodings_that_programs_write(load, encoding):
    title, part, mark = "Für Zoë \N{EN DASH} Åsa", "Flûte à bec", "Thème"
    header = [(0, meta(0x03, title.encode(encoding))), (0, meta(0x06, mark.encode(encoding)))]
    score = load(header, [(0, meta(0x03, part.encode(encoding))), *SCALE])
    assert (score.title, score.parts[0].name, score.bars[0].marks) == (title, part, (mark,))
    assert score.parts[0].program == 74


@pytest.mark.parametrize(
    ("inside", "between"), [(b"", b"XFKM\0\0\0\4MTrk"), (b"\0\0\x90", b""), (b"", b"\0")]
)
def test_other_chunks_and_padding_are_passed_over(saved, inside, between):
    first, second = midi(SCALE)[22:] + inside, midi(played(1920, 67))[14:]
    data = midi([], [])[:18] + len(first).to_bytes(4) + first + between + second + b"\x1a\x1a"
    assert onsets(load_score(saved(data))) == [*SCALE_ONSETS, (4, 67)]


def exclusive(text):
    data = bytes.fromhex(text + "f7")
    return bytes([0xF0, len(data)]) + data


@pytest.mark.parametrize(
    ("setup", "channel", "is_pitched"),
    [
        ([b"\xb2\0\x7f", b"\xc2\0"], 2, False),
        ([b"\xb2\0\x78", b"\xc2\0"], 2, False),
        ([exclusive("41104212401a15020f")], 10, False),
        ([exclusive("43104c08020701")], 2, False),
        ([b"\xb9\0\0", b"\xc9\0"], 9, False),
        ([b"\xb9\0\x79", b"\xc9\0"], 9, True),
        ([exclusive("41104212401015001b")], 9, True),
        ([exclusive("4110421240007f0041"), b"\xb2\0\x7f", b"\xc2\0"], 2, True),
        ([meta(0x21, b"\1"), b"\xb2\0\x7f", b"\xc2\0"], 2, True),
    ],
)
def test_any_channel_may_be_set_to_drums_or_to_pitches(load, setup, channel, is_pitched):
    score = load(SCALE, played(0, 36, channel=channel), [(0, event) for event in setup])
    assert ((0, 36) in onsets(score)) == is_pitched


def test_programs_belong_to_a_port_and_a_channel(load):
    ports = [[(0, meta(0x21, bytes([port])))] for port in (0, 1)]
    score = load(
        [*ports[0], (0, b"\xc0\x28")], [*ports[1], (0, b"\xc0\x47")], ports[0] + SCALE, ports[1] + SCALE
    )
    assert [part.program for part in score.parts] == [40, 71]


@pytest.mark.parametrize("controller", [120, 123, 127])
def test_all_notes_off_ends_the_notes_of_its_channel(load, controller):
    score = load(
        [played(0, 60)[0], *played(0, 64, 1920), *played(0, 67, 1920, 1), (960, bytes([0xB0, controller, 0]))]
    )
    assert [note.length for note in score.notes] == [2, 2, 4]
