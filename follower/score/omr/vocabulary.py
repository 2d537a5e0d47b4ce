"""What the symbol network finds and says. Training and reading share these lists; their order is fixed."""

SPACE = 8  # pixels between staff lines in the network's input
MAP_STRIDE = 2  # input pixels to a cell of the heat maps
FEATURE_STRIDE = 4  # and to a cell of the features
DIGIT_PATCH = 24  # pixels around a digit, for the network that looks at it again

VALUES = ("whole", "half", "quarter", "eighth", "16th", "32nd", "64th")

# Each group has a heat map that peaks at its symbols. The classifier then names the symbol at a peak.
GROUPS: dict[str, tuple[str, ...]] = {
    "head": VALUES,
    "accidental": ("flat", "natural", "sharp", "double sharp", "double flat"),
    "clef": ("G", "G8", "F", "C"),
    "rest": (*VALUES, "multi-bar", "bar repeat"),
    "barline": ("single", "double", "final", "repeat start", "repeat end", "repeat both"),
    "digit": (*"0123456789", "common", "cut"),  # of time signatures and multi-bar rests
    "sign": (
        *("segno", "coda", "da capo", "dal segno", "fine", "to coda"),
        *("ending 1", "ending 2", "ending 3", "8", "15", "trill", "fermata"),
    ),
}
LINES = ("staff", "dashes")  # maps that are high along a staff's middle line, and along a dashed line
MAPS = (*GROUPS, *LINES)
NAMES = tuple((group, name) for group, names in GROUPS.items() for name in names)

FLAGS = ("dotted", "small", "tie start", "tie stop", "tremolo", "triplet", "alternates", "in key")
MOST_STEPS = 18  # lines and spaces from a staff's middle line to a note head, upwards or downwards
OUTPUTS = (len(NAMES), len(FLAGS), 2 * MOST_STEPS + 1)  # the classifier's output, in this order
