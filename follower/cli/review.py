"""What `replay` and `align` do with a finished run: measure it, alone or among cases, and report on it."""

import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext, redirect_stdout, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from follower._support.files import check_outputs, has_content, new_draft
from follower._support.messages import counted, printable
from follower._support.overwriting import Kind, check_replaceable
from follower._support.system import missing
from follower.cli.options import given_options
from follower.config.reading import read_settings
from follower.errors import FollowerError
from follower.outputs.console import Console
from follower.outputs.trace import is_trace

if TYPE_CHECKING:
    from follower.alignment.position_log import PositionLog
    from follower.alignment.result import Alignment
    from follower.cli.playing import Playing
    from follower.daemon.pieces import Plan
    from follower.evaluation.cases import Case
    from follower.evaluation.metrics import Evaluation, Threshold
    from follower.report.stand_log import StandLog

    LogMaker = Callable[[Plan, Path], PositionLog]

Output = tuple[Kind, Path | None]

FAILED, UNMET, INTERRUPTED = 1, 3, 130  # exit statuses
AUDIO_HELP = "an audio or MIDI file, a folder kept by --record, or a folder of cases"


def add_review(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("afterwards")
    group.add_argument("--report", type=Path, metavar="FILE.html", help="write a page about the rehearsal")
    group.add_argument("--truth", type=Path, metavar="FILE", help="measure against CSV of time,bar,offset")
    group.add_argument("--json", action="store_true", help="print the metrics as JSON")
    for bound, example in ("least", "within_1_beat=0.98"), ("most", "wrong_turns=0"):
        words = f"else exit with {UNMET}, as in {example}; may be repeated"
        group.add_argument(f"--at-{bound}", action="append", default=[], metavar="FIGURE=N", help=words)
    group.add_argument("--jobs", type=int, metavar="N", help="cases at a time (default: one for each core)")


def wants_review(arguments: Namespace) -> bool:
    return any(vars(arguments)[name] for name in ("report", "truth", "json", "at_least", "at_most"))


def keeping_json_clean(arguments: Namespace) -> AbstractContextManager[object]:
    """With --json, all else that is printed goes to standard error."""
    return redirect_stdout(sys.stderr) if arguments.json else nullcontext()


class Review:
    """The evaluation and report of a run. Their options and files are checked before the run starts."""

    def __init__(self, arguments: Namespace, playing: Playing, outputs: Iterable[Output] = ()) -> None:
        from follower.daemon.pieces import inputs_of
        from follower.evaluation.truth import read_truth

        self._arguments, self._playing, self._piece = arguments, playing, playing.plans[0].piece
        if arguments.truth and len(playing.plans) > 1:
            raise for_one_piece("truth", playing)
        settings = playing.settings
        if arguments.report and not shutil.which("ffmpeg"):
            raise FollowerError(f"for the sound in a report, {missing('ffmpeg')}")
        if (_thresholds(arguments) or arguments.json) and not arguments.truth:
            raise FollowerError("--json, --at-least and --at-most need --truth FILE or a folder of cases")
        asked: list[Output] = [("trace", settings.output.trace), ("report", arguments.report), *outputs]
        check_outputs([path for _, path in asked], [*inputs_of(settings), *playing.files, arguments.truth])
        for kind, path in asked:
            if path:
                check_writable(path, kind, settings.output.force)
        self._truth = read_truth(arguments.truth, self._piece.score) if arguments.truth else None

    def report(
        self, stand: StandLog, alignments: Mapping[int, Alignment] | None = None, whole: bool = True
    ) -> None:
        """Write the report, if one was asked for. Without `alignments`, the pieces are aligned first.

        The report of a run that is not `whole` goes beside an earlier one, not in its place.
        """
        if not (path := self._arguments.report):
            return
        from follower.cli import reporting

        playing = self._playing
        with keeping_json_clean(self._arguments):
            if not whole and has_content(earlier := path):
                path = new_draft(path)
                Console().note(f"{earlier} is left as it was. The report so far goes to {path}.")
            # A replay with other options is a simulation, even of a recorded run.
            live = bool(playing.run) and (bool(alignments) or not playing.changes_the_run)
            alignments = alignments or dict(reporting.align_pieces(playing, stand))
            reporting.report(path, playing, stand, alignments, live)

    def measure(self, log: PositionLog) -> int:
        """Print the metrics, if there is a truth. Returns the exit status."""
        from follower.evaluation.metrics import evaluate

        arguments, piece = self._arguments, self._piece
        if not self._truth:
            return 0
        runs = {arguments.audio.name: evaluate(piece.score, piece.pages, self._truth, log)}
        return _conclude(arguments, runs, {}, with_table=False)


def check_writable(path: Path, kind: Kind, force: bool) -> None:
    if path.is_dir() or not path.parent.is_dir():
        cause = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
        raise FollowerError(f"cannot write {path}: {cause}")
    if not force:
        check_replaceable(path, kind, is_trace if kind == "trace" else None)


def holds_cases(arguments: Namespace) -> bool:
    """Whether a folder was given alone, that has truth files and is not a run kept by --record."""
    if arguments.score or not arguments.audio.is_dir():
        return False
    from follower.daemon.journal import JOURNAL
    from follower.evaluation.cases import find_cases

    return any(JOURNAL not in (file.name for file in case.files) for case in find_cases(arguments.audio))


def evaluate_cases(arguments: Namespace, make_log: LogMaker, *outputs: str) -> int:
    """`make_log` runs in other processes. `outputs` names more options that are for one recording."""
    from follower.config.schema import options_of
    from follower.config.settings import OutputSettings
    from follower.daemon.stopping import stop_on_signals
    from follower.evaluation.cases import find_cases, run_cases

    options = given_options(arguments)
    single = [name for name in ("truth", "report", *outputs) if vars(arguments)[name]]
    for name in single + [key for key in options if key in options_of(OutputSettings)]:
        raise FollowerError(f"--{name.replace('_', '-')} is for one recording, not for a folder of cases")
    if arguments.jobs is not None and arguments.jobs < 1:
        raise FollowerError(f"--jobs must be 1 or more, not {arguments.jobs}")
    _thresholds(arguments)
    read_settings(options, Path("score"), arguments.config)  # a bad option is named once, not for each case

    cases = find_cases(arguments.audio)
    runs: dict[str, Evaluation] = {}
    failures: dict[str, str] = {}
    with stop_on_signals() as stop, keeping_json_clean(arguments):
        console, task = Console(), f"Measuring {counted(len(cases), 'case')}"
        console.progress(task, 0)
        measure = partial(_measure, make_log, options, arguments.config)
        for done, (case, result) in enumerate(run_cases(cases, measure, arguments.jobs), 1):
            if isinstance(result, FollowerError):
                failures[case.name] = str(result)
                console.note(f"follower: {case.name}: {result}")
            else:
                runs[case.name] = result
            console.progress(task, done / len(cases))
    return INTERRUPTED if stop.asked else _conclude(arguments, dict(sorted(runs.items())), failures, True)


def _measure(
    make_log: LogMaker, options: Mapping[str, object], config: Path | None, case: Case
) -> Evaluation:
    from follower.daemon.pieces import plan_piece
    from follower.evaluation.metrics import evaluate
    from follower.evaluation.truth import read_truth

    plan = plan_piece(read_settings(options, case.score, case.config or config).pieces[0])
    truth = read_truth(case.truth, plan.piece.score)
    return evaluate(plan.piece.score, plan.piece.pages, truth, make_log(plan, case.recording))


def for_one_piece(option: str, playing: Playing) -> FollowerError:
    example = f"follower align {playing.plans[0].piece.path} {playing.path}"
    return FollowerError(f"--{option} is for one piece of a set list: name its score, as in {example}")


def _thresholds(arguments: Namespace) -> list[Threshold]:
    from follower.evaluation.metrics import Threshold

    least = [Threshold.parse(text, is_least=True) for text in arguments.at_least]
    return least + [Threshold.parse(text, is_least=False) for text in arguments.at_most]


def _conclude(
    arguments: Namespace, runs: Mapping[str, Evaluation], failures: Mapping[str, str], with_table: bool
) -> int:
    from follower.evaluation.formatting import as_json, as_text
    from follower.evaluation.metrics import metrics_of

    metrics = metrics_of(list(runs.values())) if runs else None
    unmet = [said for each in _thresholds(arguments) if metrics and (said := each.complaint(metrics))]
    status = FAILED if failures else UNMET if unmet else 0
    with suppress(BrokenPipeError):  # the status must survive a reader that has gone
        if arguments.json:
            print(as_json(runs, failures, unmet), flush=True)
        elif runs:
            print(as_text(runs, with_table), flush=True)
    lost = [f"{len(failures)} of {len(runs) + len(failures)} cases could not be run"] if failures else []
    for line in unmet + lost:
        print(f"follower: {printable(line)}", file=sys.stderr)
    return status
