"""Compiled code survives a damaged or full cache, and every cache key covers the code behind it."""

import ast
import importlib.util
import inspect
import os
import shutil
import subprocess
import sys
from pathlib import Path

import mido
import numba
import numpy as np
import pytest
import soundfile
from rig import FOLLOWER, MINUET

from follower._support import cache, jit, vectors
from follower.inputs import recording
from follower.observation import interface as cost
from follower.reference import store
from follower.tracking import tracker


def double(value):
    return 2 * value


def run_afresh(value=21):
    """As a new process would. Gives whether the kernel had to be compiled."""
    compiled = jit.kernel(double)
    assert compiled(value) == 2 * value
    return not compiled.stats.cache_hits


@pytest.fixture
def folders(tmp_path, monkeypatch):
    monkeypatch.setattr(jit, "PACKAGE", tmp_path / "package")
    monkeypatch.setenv("FOLLOWER_CACHE", str(tmp_path / "user"))
    return tmp_path / "package", tmp_path / "user"


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: bytes(len(data)),
        lambda data: data[::-1],
        lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:],
    ],
    ids=["empty", "cut", "zeros", "garbage", "one bit"],
)
def test_damaged_machine_code_is_compiled_again_and_kept(folders, damage):
    assert run_afresh()
    (file,) = filter(Path.is_file, folders[0].rglob("*"))
    file.write_bytes(damage(file.read_bytes()))
    assert [run_afresh(), run_afresh()] == [True, False]


def test_each_signature_and_each_numba_has_its_own_machine_code(folders, monkeypatch):
    assert [run_afresh(1), run_afresh(0.25), run_afresh(1), run_afresh(0.25)] == [True, True, False, False]
    monkeypatch.setattr(numba, "__version__", "0.1")
    assert run_afresh(1)


def test_the_users_cache_stands_in_and_then_none_at_all(folders):
    package, user = folders
    package.touch()  # no folder can be made in a file, even by root
    assert [run_afresh(), run_afresh()] == [True, False]
    shutil.rmtree(user)
    user.touch()
    assert [run_afresh(), run_afresh()] == [True, True]


@pytest.mark.parametrize("name", ["_reduce", "_rebuild"])
def test_a_numba_without_these_private_names_only_loses_the_cache(folders, monkeypatch, name):
    monkeypatch.delattr(numba.core.compiler.CompileResult, name)
    assert [run_afresh(), run_afresh()] == [True, True]


def test_after_the_compile_command_no_other_command_compiles(minuet_wav, tmp_path):
    samples, _ = soundfile.read(minuet_wav, frames=300_000)
    soundfile.write(stereo := tmp_path / "stereo.flac", np.c_[samples, samples], 44100)
    keys = [mido.Message(kind, note=74, time=480) for kind in ("note_on", "note_off")]
    mido.MidiFile(tracks=[mido.MidiTrack(keys)]).save(midi := tmp_path / "keys.mid")
    lines = [["replay", MINUET, str(take)] for take in (stereo, midi)] + [["align", MINUET, str(minuet_wav)]]
    code = f"""if True:
        from numba.core import event
        from follower.cli.main import run
        with event.install_recorder("numba:compile") as compiled:
            assert not any(map(run, {lines}))
        assert not compiled.buffer, {{each.data["dispatcher"] for _, each in compiled.buffer}}
    """
    subprocess.run([*FOLLOWER, "compile"], check=True)
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_full_disk_only_costs_time_and_leaves_no_stub(tmp_path):
    script = tmp_path / "full.py"
    script.write_text(
        "import pathlib, resource\n"
        "from follower._support import jit\n"
        f"jit.PACKAGE = pathlib.Path({str(tmp_path)!r})\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
        "print(jit.kernel(lambda value: 2 * value)(21))\n"
    )
    environment = os.environ | {"FOLLOWER_CACHE": str(tmp_path)}
    done = subprocess.run([sys.executable, "-B", script], env=environment, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("42\n", "")
    assert list(filter(Path.is_file, tmp_path.rglob("*"))) == [script]


def test_a_key_covers_what_a_result_is_built_from_and_not_the_rest():
    assert Path(vectors.__file__) in cache.source_files(store.__file__)
    of_tracker = cache.source_files(tracker.__file__)
    assert {Path(each.__file__) for each in (tracker, cost, jit)} <= of_tracker
    assert not {Path(recording.__file__), Path(inspect.getfile(cache.write_atomically))} & of_tracker


def test_the_key_changes_with_an_imported_module_however_it_is_imported(tmp_path, monkeypatch):
    package = tmp_path / "kit"
    (package / "deep").mkdir(parents=True)
    sources = {
        "__init__": "from kit import unused",
        "top": "import os, kit.a as a\nfrom kit import (  # (both)\n    b as z,\n    c,\n)\n",
        "a": "def late():\n    from kit.deep.d import name",
        "b": "from .deep import name",
        "c": "from kit import top",
        "deep/__init__": "name = 1",
        "deep/d": "from ..e import *",
        "e": "name = 2",
        "unused": "name = 3",
    }
    for name, source in sources.items():
        (package / f"{name}.py").write_text(source)
    monkeypatch.setattr(cache, "PACKAGE", package)
    monkeypatch.setattr(cache, "_read_module", cache._read_module.__wrapped__)
    without_effect = []
    for name, source in sources.items():
        before = cache.code_key(str(package / "top.py"))
        (package / f"{name}.py").write_text(f"{source}\nedited = True\n")
        without_effect += [name] * (cache.code_key(str(package / "top.py")) == before)
    assert without_effect == ["__init__", "unused"]


def test_no_import_that_python_sees_is_missed():
    for path in set(cache.PACKAGE.rglob("*.py")) - {Path(cache.__file__)}:
        nodes = ast.walk(ast.parse(path.read_bytes()))
        names = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
        specs = [importlib.util.find_spec(name) for name in names if name.startswith("follower.")]
        files = {Path(spec.origin) for spec in specs if spec.submodule_search_locations is None}
        assert files - {Path(cache.__file__)} <= cache.source_files(str(path))
