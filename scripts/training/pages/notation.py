"""Write a random piece as MusicXML and as LilyPond. Each note head's number goes into its colour."""

from compose import Bar, Chord, Head, Piece, key_alter

from follower.score.omr.vocabulary import VALUES

XML_CLEFS = {"G": ("G", 2), "G8": ("G", 2), "F": ("F", 4), "C3": ("C", 3), "C4": ("C", 4), "C1": ("C", 1)}
XML_ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}
XML_MARKS = {
    "fermata": "<fermata/>",
    "trill": "<ornaments><trill-mark/></ornaments>",
    "turn": "<ornaments><turn/></ornaments>",
}
XML_BARLINES = {
    "double": "<bar-style>light-light</bar-style>",
    "final": "<bar-style>light-heavy</bar-style>",
    "repeat end": '<bar-style>light-heavy</bar-style><repeat direction="backward"/>',
    "repeat both": '<bar-style>light-heavy</bar-style><repeat direction="backward"/>',
}
LILY_CLEFS = {"G": "treble", "G8": "treble_8", "F": "bass", "C3": "alto", "C4": "tenor", "C1": "soprano"}
LILY_KEYS = ["ces", "ges", "des", "aes", "ees", "bes", "f", "c", "g", "d", "a", "e", "b", "fis", "cis"]
LILY_BARLINES = {
    "double": "||",
    "final": "|.",
    "repeat start": ".|:",
    "repeat end": ":|.",
    "repeat both": ":..:",
}
LILY_CLASSES = (
    *("StaffSymbol", "BarLine", "Clef", "ClefModifier", "KeySignature", "KeyCancellation", "TimeSignature"),
    *("Accidental", "Rest", "MultiMeasureRest", "Script", "Dots"),
)


def musicxml(piece: Piece) -> str:
    staves = range(len(piece.first_clefs))
    parts = [list(staves)] if piece.piano else [[staff] for staff in staves]
    names = "".join(f'<score-part id="P{n}"><part-name/></score-part>' for n in range(len(parts)))
    if len(parts) == 4:
        names = (
            '<part-group type="start"><group-symbol>bracket</group-symbol><group-barline>yes</group-barline>'
            f'</part-group>{names}<part-group type="stop"/>'
        )
    body = "".join(
        f'<part id="P{n}">{"".join(_xml_bar(piece, at, part) for at in range(len(piece.bars)))}</part>'
        for n, part in enumerate(parts)
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<score-partwise version="3.1"><part-list>{names}</part-list>{body}</score-partwise>'
    )


def _xml_clef(clef: str, number: int) -> str:
    sign, line = XML_CLEFS[clef]
    octave = "<clef-octave-change>-1</clef-octave-change>" * (clef == "G8")
    return f'<clef number="{number}"><sign>{sign}</sign><line>{line}</line>{octave}</clef>'


def _xml_bar(piece: Piece, index: int, staves: list[int]) -> str:
    bar, before = piece.bars[index], piece.bars[index - 1] if index else None
    out, attributes = [f'<measure number="{index + 1}">'], "" if before else "<divisions>48</divisions>"
    if before and before.barline in ("repeat start", "repeat both"):
        out.append('<barline location="left"><repeat direction="forward"/></barline>')
    if not before or before.key != bar.key:
        attributes += f"<key><fifths>{bar.key}</fifths></key>"
    if not before or before.metre != bar.metre:
        symbol = {(4, 4): ' symbol="common"', (2, 2): ' symbol="cut"'}.get(bar.metre, "") * (index % 4 < 3)
        attributes += "<time{}><beats>{}</beats><beat-type>{}</beat-type></time>".format(symbol, *bar.metre)
    if not before:
        attributes += f"<staves>{len(staves)}</staves>"
        attributes += "".join(_xml_clef(piece.first_clefs[staff], n) for n, staff in enumerate(staves, 1))
    out.append(f"<attributes>{attributes}</attributes>" * bool(attributes))
    voices = []
    for number, staff in enumerate(staves, 1):
        if not bar.staves[staff]:
            voices.append(
                f'<note><rest measure="yes"/><duration>{bar.ticks}</duration>'
                f"<voice>{4 * number - 3}</voice><staff>{number}</staff></note>"
            )
        for n, voice in enumerate(bar.staves[staff]):
            stem = f"<stem>{('up', 'down')[n]}</stem>" * (len(bar.staves[staff]) > 1)
            voices.append(
                "".join(_xml_chord(chord, bar, number, 4 * number - 3 + n, stem) for chord in voice)
            )
    out.append(f"<backup><duration>{bar.ticks}</duration></backup>".join(voices))
    if bar.barline in XML_BARLINES:
        out.append(f'<barline location="right">{XML_BARLINES[bar.barline]}</barline>')
    return "".join(out) + "</measure>\n"


def _xml_chord(chord: Chord, bar: Bar, staff: int, voice: int, stem: str) -> str:
    out = f"<attributes>{_xml_clef(chord.clef, staff)}</attributes>" if chord.clef else ""
    if chord.dynamic:
        out += (
            f'<direction placement="below"><direction-type><dynamics><{chord.dynamic}/></dynamics>'
            f"</direction-type><staff>{staff}</staff></direction>"
        )
    for n, head in enumerate(chord.heads or [None]):
        colour = f' color="#{head.number:06X}"' if head else ""
        ties = ["stop"] * head.tie_stop + ["start"] * head.tie_start if head else []
        out += f"<note{colour}>" + '<grace slash="yes"/>' * (chord.grace and not chord.beam)
        out += "<grace/>" * (chord.grace and bool(chord.beam)) + "<chord/>" * (n > 0)
        if head:
            out += f"<pitch><step>{'CDEFGAB'[head.pitch % 7]}</step><alter>{_alter(head, bar)}</alter>"
            out += f"<octave>{head.pitch // 7}</octave></pitch>"
        out += "<rest/>" * (not head) + f"<duration>{chord.ticks}</duration>" * (not chord.grace)
        out += "".join(f'<tie type="{tie}"/>' for tie in ties) + f"<voice>{voice}</voice>"
        size = ' size="cue"' * chord.small
        out += f"<type{size}>{VALUES[chord.value]}</type>" + "<dot/>" * chord.dotted
        if head and head.alter is not None and not head.tie_stop:
            out += f"<accidental>{XML_ACCIDENTALS[head.alter]}</accidental>"
        if chord.tuplet or chord.alternates:
            actual, normal = (3, 2) if chord.tuplet else (2, 1)
            out += f"<time-modification><actual-notes>{actual}</actual-notes>"
            out += f"<normal-notes>{normal}</normal-notes></time-modification>"
        out += (stem + f"<notehead{colour}>normal</notehead>") * bool(head)
        out += f"<staff>{staff + chord.crosses}</staff>"
        out += f'<beam number="1">{chord.beam}</beam>' * (bool(chord.beam) and not n)
        notations = "".join(f'<tied type="{tie}"/>' for tie in ties) + "<arpeggiate/>" * chord.rolled
        notations += "" if n else _xml_notations(chord, voice)
        out += f"<notations>{notations}</notations>" * bool(notations) + "</note>"
    return out


def _xml_notations(chord: Chord, voice: int) -> str:
    out = f'<slur type="{chord.slur}" number="{voice}"/>' * bool(chord.slur)
    out += {"begin": '<tuplet type="start"/>', "end": '<tuplet type="stop"/>'}.get(chord.tuplet, "")
    if chord.mark:
        out += XML_MARKS.get(chord.mark, f"<articulations><{chord.mark}/></articulations>")
    if chord.tremolo:
        kind = chord.alternates or "single"
        out += f'<ornaments><tremolo type="{kind}">{chord.tremolo}</tremolo></ornaments>'
    return out


def _alter(head: Head, bar: Bar) -> int:
    return key_alter(bar.key, head.pitch) if head.alter is None else head.alter


def lilypond(piece: Piece) -> str:
    rng = piece.rng
    classes = "".join(
        f'\\override {name}.output-attributes = #\'((class . "{name}"))\n' for name in LILY_CLASSES
    )
    staves = "\n".join(_lily_staff(piece, staff) for staff in range(len(piece.first_clefs)))
    return f"""\\version "2.24.0"
#(set-global-staff-size {rng.choice([16, 18, 20])})
\\header {{ tagline = ##f }}
\\layout {{ \\context {{ \\Score {classes}
  \\override StaffSymbol.thickness = #{rng.uniform(0.8, 1.5):.2f}
  \\override SpacingSpanner.spacing-increment = #{rng.uniform(0.7, 1.2):.2f}
  \\override Beam.beam-thickness = #{rng.uniform(0.42, 0.58):.2f}
  autoBeaming = ##f }} }}
\\new {"PianoStaff" if piece.piano else "StaffGroup"} << {staves} >>
"""


def _lily_staff(piece: Piece, staff: int) -> str:
    out, before = [f'\\new Staff {{ \\clef "{LILY_CLEFS[piece.first_clefs[staff]]}"'], None
    for bar in piece.bars:
        if not before or before.key != bar.key:
            out.append(f"\\key {LILY_KEYS[bar.key + 7]} \\major")
        if not before or before.metre != bar.metre:
            out.append("\\time {}/{}".format(*bar.metre))
        voices = [" ".join(_lily_chord(chord, bar) for chord in voice) for voice in bar.staves[staff]]
        if len(voices) == 2:
            out.append("<< {{ {} }} \\\\ {{ {} }} >>".format(*voices))
        else:
            out.append(voices[0] if voices else "R1*{}/{}".format(*bar.metre))
        out.append(f'\\bar "{LILY_BARLINES[bar.barline]}"\n' if bar.barline else "|\n")
        before = bar
    return " ".join(out) + "}"


def _lily_chord(chord: Chord, bar: Bar) -> str:
    heads = []
    for head in chord.heads:
        octave = head.pitch // 7 - 3
        name = "cdefgab"[head.pitch % 7] + ("eses", "es", "", "is", "isis")[_alter(head, bar) + 2]
        name += "'" * octave + "," * -octave + "!" * (head.alter is not None and not head.tie_stop)
        tweak = f'\\tweak output-attributes #\'((class . "NoteHead") (color . "#{head.number:06X}"))'
        heads.append(f"{tweak} " + "\\tweak font-size #-3 " * chord.small + name + "~" * head.tie_start)
    out = (f"<{' '.join(heads)}>" if heads else "r") + str(2**chord.value) + "." * chord.dotted
    out += f":{4 << chord.tremolo}" * bool(chord.tremolo) + {"begin": "[", "end": "]"}.get(chord.beam, "")
    out += {"start": "(", "stop": ")"}.get(chord.slur, "") + "\\arpeggio" * chord.rolled
    out += "".join(f"\\{word}" for word in (chord.mark, chord.dynamic) if word)
    if chord.grace:
        out = "\\grace { " * (chord.beam in ("", "begin")) + out + " }" * (chord.beam in ("", "end"))
    out = "\\tuplet 3/2 { " * (chord.tuplet == "begin") + out + " }" * (chord.tuplet == "end")
    return (f'\\clef "{LILY_CLEFS[chord.clef]}" ' if chord.clef else "") + out
