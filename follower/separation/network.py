"""Runs the conditioned U-Net, which scripts/training/stems trains."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from follower.separation.harmonic_model import Inputs
from follower.separation.spectrogram import Complex64s, magnitudes

WEIGHTS_PATH = Path(__file__).with_name("unet.onnx")
FRAME_MULTIPLE = 8  # the network halves the frames three times
_TOP_BINS = 256


def wanted_spectra(inputs: Inputs, spectra: Complex64s, above: Complex64s) -> Complex64s:
    """The wanted side's share of the `spectra` that the inputs were drawn from, and of the bins `above`.

    Those are beyond the network, and get the share that its highest bins have in each frame.
    """
    feed = {"planes": inputs.planes[None], "rolls": inputs.rolls[None], "logit": inputs.logit[None]}
    mask, wanted, others = (each[0] for each in _session().run(None, feed))
    power = magnitudes(spectra[..., -_TOP_BINS:]) ** 2
    share = (mask[:, -_TOP_BINS:] * power).sum(axis=1) / (power.sum(axis=1) + 1e-20)
    below = mask * spectra + wanted * inputs.sinusoids[0] + others * inputs.sinusoids[1]
    return np.concatenate([below, share[:, None] * above], axis=-1)


@cache
def _session() -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # else it keeps its peak memory
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(WEIGHTS_PATH, options, ["CPUExecutionProvider"])
