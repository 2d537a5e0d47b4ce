"""Imports between the packages run one way."""

import ast
import subprocess
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

import follower

ROOT = Path(follower.__file__).parent


def imported_by(node):
    """The names imported anywhere below a node, also inside functions, but not those for annotations."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        assert not node.level, "imports are absolute"
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported_by(child)


def import_cycle(root):
    """The imports that form one cycle between the top-level packages and modules; empty if there is none."""
    imports = defaultdict(dict)
    for file in root.rglob("*.py"):
        package = file.relative_to(root).parts[0].removesuffix(".py")
        for name in imported_by(ast.parse(file.read_bytes())):
            if name.startswith("follower.") and (other := name.split(".")[1]) != package:
                imports[package][other] = f"{file.relative_to(root).as_posix()} imports {name}"
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        return [imports[package][other] for other, package in pairwise(error.args[1])]
    return []


def test_no_package_imports_one_that_imports_it():
    assert import_cycle(ROOT) == []


def test_a_cycle_through_an_import_in_a_function_is_found(tmp_path):
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages/turner.py").write_text("def turn():\n    from follower import events")
    (tmp_path / "events.py").write_text("import follower.pages.cues")
    assert sorted(import_cycle(tmp_path)) == [
        "events.py imports follower.pages.cues",
        "pages/turner.py imports follower.events",
    ]


def test_the_tracker_loads_nothing_that_handles_audio():
    code = "import sys, follower.tracking.tracker; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], cwd=ROOT.parent, text=True).split())
    assert "follower.tracking.tracker" in loaded
    assert not loaded & {"follower.inputs", "follower.features", "follower.note_network"}
