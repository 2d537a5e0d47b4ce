"""Evidence for loose matching: how much each pitch stands out from the music that was lately heard."""

import math

import numpy as np

from follower._support.arrays import Float32s, Record, Records, fields
from follower._support.jit import inner, kernel
from follower.activations import BANDS, HELD, ONSET_AGES, OUTPUTS
from follower.observation.parameters import DENSITY_BANDS, LEAST_LEARNED

_SPANS = (*map(len, ONSET_AGES), 1)  # frames that each output covers
_OCTAVE = 12
_MARGIN = 2 * _OCTAVE
_TINY = np.float32(1e-6)  # keeps the means out of slow denormal numbers

USUAL = fields(
    long=("f4", (OUTPUTS, BANDS)),  # mean activations, folded across octaves
    short=("f4", (OUTPUTS, BANDS)),
    learned="f4",  # the weight that the long means have gathered, from 0 to 1
)


@kernel
def loose_ratios(chances: Float32s, usual: Records, frames: Records, parameters: Records) -> Float32s:
    """For each chance, the likelihood ratio of a written note to any note. Fills in `pulse` and `rise`."""
    ratios = np.empty_like(chances)
    padded, folded = np.zeros(BANDS + 2 * _MARGIN, np.float32), np.empty(BANDS, np.float32)
    for index in range(len(chances)):
        usual[0].learned += (1 - usual[0].learned) / parameters[0].long_frames
        for output in range(OUTPUTS):
            _fold(chances[index, output], padded, folded, parameters[0])
            _compare(folded, output, usual[0], ratios[index, output], frames[index], parameters[0])
    return ratios


@inner
def _fold(chances: Float32s, padded: Float32s, folded: Float32s, parameters: Record) -> None:
    """Add to each pitch a share of its octaves."""
    near, far = np.float32(parameters.octave), np.float32(parameters.two_octaves)
    for band in range(BANDS):
        padded[_MARGIN + band] = chances[band] + _TINY
    for band in range(BANDS):
        value = padded[band + _MARGIN] + far * (padded[band] + padded[band + 2 * _MARGIN])
        folded[band] = value + near * (padded[band + _OCTAVE] + padded[band + _MARGIN + _OCTAVE])


@inner
def _compare(
    folded: Float32s, output: int, usual: Record, ratios: Float32s, frame: Record, parameters: Record
) -> None:
    held, long, short = output == HELD, usual.long[output], usual.short[output]
    shows = np.float32(parameters.held_shows if held else parameters.onset_shows)
    floor = np.float32(parameters.held_floor if held else parameters.onset_floor * _SPANS[output])
    recent = np.float32(parameters.held_recent if held else parameters.onset_recent)
    long_step, short_step = np.float32(1 / parameters.long_frames), np.float32(1 / parameters.short_frames)
    scale, zero = np.float32(1 / max(usual.learned, LEAST_LEARNED)), np.float32(0)
    now, before, rise = DENSITY_BANDS * floor, DENSITY_BANDS * floor, zero
    for band in range(BANDS):
        long[band] += long_step * (folded[band] - long[band])
        short[band] += short_step * (folded[band] - short[band])
        now += folded[band]
        before += scale * long[band]
        rise = max(rise, folded[band] - short[band])
    denser = np.float32((now / before) ** (parameters.held_density if held else parameters.onset_density))
    most, lasting = np.float32(math.exp(parameters.loose_clearest)), (np.float32(1) - recent) * scale
    for band in range(BANDS):
        expected = denser * (lasting * long[band] + floor) + recent * short[band]
        ratios[band] = min(np.float32(1) - shows + shows * folded[band] / expected, most)
    frame.pulse[output] = math.log(1 - parameters.pulse_shows + parameters.pulse_shows * now / before)
    if held:
        frame.rise = rise
