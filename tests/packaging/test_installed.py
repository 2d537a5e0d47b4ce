"""The wheel and a git URL, installed outside the checkout. The dependencies are this environment's."""

import configparser
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from rig import needs, pages_of

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]

pytestmark = needs("git")


def run(*command, **how):
    result = subprocess.run(command, capture_output=True, text=True, **how)
    assert result.returncode == 0, result.stderr
    return result.stdout


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packaging")
    source = folder / "source"
    for name in ("follower", "configs"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for path in filter(Path.is_file, ROOT.iterdir()):
        if path.name != ".git":
            shutil.copy(path, source)
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
        run(*git, *arguments)
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, source)
    for name, origin in {"wheel": next(folder.glob("*.whl")), "git": f"git+{source.as_uri()}"}.items():
        run(*PIP, "install", *OFFLINE, "--no-compile", "--target", folder / name, origin)
    return folder


def test_both_hold_the_whole_package_and_the_configs(installed):
    configs = {"configs" / path: data for path, data in contents(installed / "source" / "configs").items()}
    expected = contents(installed / "source" / "follower") | configs
    assert contents(installed / "wheel" / "follower") == contents(installed / "git" / "follower") == expected


def test_a_read_only_install_runs_the_demo_with_a_preset_and_the_viewer(installed, receiver, tmp_path):
    site = shutil.copytree(installed / "wheel", tmp_path / "site")
    before = contents(site)
    run("chmod", "-R", "a-w", site)
    # Root may write anywhere, unless it gives that up.
    python = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0) + [sys.executable]
    how = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    try:
        assert str(site) in run(*python, "-c", "import follower; print(follower.__file__)", **how)
        options = ["--fast", "--view", "0", "--app", f"inscore={receiver.port}", "--trace", "t.csv"]
        out = run(*python, site / "bin" / "follower", "demo", *options, **how)
        assert contents(site) == before
    finally:
        run("chmod", "-R", "u+w", site)
    assert "http://127.0.0.1:" in out
    assert [message[2] for message in receiver.finish()] == pages_of(tmp_path / "t.csv") == [1, 2, 1, 2, 3, 4]


def test_the_systemd_unit_runs_a_command_line_that_exists(command):
    unit = configparser.ConfigParser(interpolation=None)
    unit.read(ROOT / "configs" / "follower.service")
    status, _, err = command(*unit["Service"]["ExecStart"].split()[1:])
    assert status == 1 and "cannot read %h/.config/follower/follower.toml" in err
