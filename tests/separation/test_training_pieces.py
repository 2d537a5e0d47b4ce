import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from follower.reference.synthesis import bundled_soundfont
from follower.separation.partials import Comb, Notes, expected_amplitudes, lay_out
from follower.separation.spectrogram import BINS, analyse

ROOT = Path(__file__).parents[2]
SCRIPTS = ROOT / "scripts" / "training"


def test_the_notes_of_each_synthesized_source_lie_where_it_sounds(tmp_path):
    # In a process of its own, since the scripts of the different networks share module names.
    subprocess.run(
        [sys.executable, SCRIPTS / "stems/make_pieces.py", tmp_path, "0", "3", bundled_soundfont()],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (ROOT, SCRIPTS / "notes")))},
        check=True,
    )
    for seed in range(3):
        with np.load(tmp_path / f"{seed}.npz") as piece:
            stems, (start, end, pitch, source) = piece["stems"].astype(np.float32), piece["notes"].T
        heard = np.abs(analyse(np.pad(stems, ((0, 0), (1024, 1024))), 512)[..., :BINS])
        fits = []
        for up in (0, -1, 1):
            partials = lay_out(Notes(start, end, pitch + up, source.astype(int)), heard.shape[1])
            comb, amplitudes = Comb(partials, heard.shape[1]), expected_amplitudes(partials)
            fits.append(
                [np.sum(comb.draw(amplitudes * (partials.source == i)) * x) for i, x in enumerate(heard)]
            )
        assert not np.argmax(fits, axis=0).any()
