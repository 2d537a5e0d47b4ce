"""All that the library's page can ask for, as plain calls that take and give JSON values."""

import shutil
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from follower.config.reading import read_run_settings, read_settings
from follower.config.schema import as_table, structure
from follower.config.settings import InputSettings
from follower.daemon.resuming import MOST_AGE_SECONDS
from follower.daemon.steps import Source
from follower.daemon.viewing import Viewing
from follower.demo import SCORE_PATH
from follower.errors import FollowerError
from follower.library.adding import add, incoming
from follower.library.catalogue import PRINTED, Catalogue, Entry
from follower.library.choices import read_choices
from follower.library.player import Job, Player
from follower.library.records import LaterVersion, Record, read_record, update_record
from follower.library.setlists import SetLists
from follower.library.takes import REPORT, TAKES, takes_of
from follower.pages.pdf import count_pages
from follower.score.load import load_score
from follower.score.movements import movements_of

_FIELDS = {"input": dict, "playing": dict, "since": int}


class Library:
    """`options` and `config` are those of the command line, and hold for every run. Any thread may call it.

    Each method raises FollowerError or OSError with a cause for the user.
    """

    def __init__(
        self, folder: Path, viewing: Viewing, options: Mapping[str, object], config: Path | None = None
    ) -> None:
        self.catalogue = Catalogue(folder)
        self.setlists = SetLists(self.catalogue)
        self._options, self._settings = options, read_run_settings(options, config)
        self._file, self._kept = self.catalogue.data / "library.json", {}
        try:
            self._kept = read_record(self._file, "library", _FIELDS)
            self.input = structure(self._kept.get("input", {}), InputSettings)
        except LaterVersion:
            raise
        except FollowerError:
            self.input = InputSettings()  # the file is set aside when it is next written
        if self._settings.input != InputSettings():
            self.input = self._settings.input
        self.catalogue.scan()
        self.player = Player(self.catalogue, viewing)
        self._asked: Record = {}  # what the latest job was made from
        self._lock = threading.RLock()

    def listing(self) -> Record:
        pieces = [
            {"id": entry.id, "title": entry.title, "file": entry.file, "kind": entry.kind}
            | {"played": entry.record.get("played", "")}
            for entry in self.catalogue.scan()
        ]
        setlists = [entry._asdict() | {"config": bool(entry.config)} for entry in self.setlists.all()]
        return {"folder": str(self.catalogue.root), "pieces": pieces, "setlists": setlists}

    def details(self, id: object) -> Record:
        """What can be chosen for a piece, what is, and its recordings."""
        entry = self.catalogue.find(id)
        facts: Record = {"parts": [], "movements": entry.record.get("movements", []), "pages": 0}
        choices, problem = {}, ""
        try:
            choices = as_table(entry.choices)
        except FollowerError as error:
            problem = str(error)
        try:
            if entry.kind in PRINTED:
                facts["pages"] = count_pages(entry.path)
            else:
                score = load_score(entry.path)
                facts["parts"] = [part.name for part in score.parts]
                facts["movements"] = [movement.title for movement in movements_of(score)]
                facts["engraved"] = score.notated
        except FollowerError as error:
            problem = str(error)
        takes = [{"name": name, "report": (take / REPORT).exists()} for name, take in takes_of(entry).items()]
        return facts | {
            "id": entry.id,
            "title": entry.title,
            "choices": choices,
            "takes": takes,
            "problem": problem,
        }

    def choose(self, id: object, choices: object) -> None:
        self.catalogue.choose(self.catalogue.find(id), read_choices(choices))

    def now(self) -> Record:
        """What is being played, if anything."""
        if not (job := self.player.job):
            return {}
        names = "title", "state", "shown", "present", "bar", "notice", "problem"
        return self._asked | {name: getattr(job, name) for name in names}

    def play(self, asked: Record) -> None:
        """Follow a `piece`, perhaps to `record` it, or a `setlist`. The same run is not begun twice."""
        settings = replace(self._settings, input=self.input)
        if "setlist" in asked:
            setlist = self.setlists.find(asked["setlist"])
            if setlist.problem or not setlist.pieces:
                raise FollowerError(setlist.problem or "this set list has no pieces yet")
            asked, title, entries = {"setlist": setlist.id}, setlist.name, []
            if setlist.config:
                own = read_settings(self._options, setlist.config, None)
                output = replace(own.output, view=settings.output.view)
                source = self.input if own.input == InputSettings() else own.input
                settings = replace(own, input=source, output=output)
            else:
                entries = [self._member(number, id) for number, id in enumerate(setlist.pieces, 1)]
        else:
            entry = self.catalogue.find(asked.get("piece"))
            if self._asked.get("piece") == entry.id and self._asked["record"] and self.player.running:
                asked = self._asked  # going back to a piece does not end its recording
            asked, title, entries = (
                {"piece": entry.id, "record": bool(asked.get("record"))},
                entry.title,
                [entry],
            )
            if asked["record"]:
                settings = replace(settings, output=replace(settings.output, record=entry.folder / TAKES))
        with self._lock:
            job = Job(title, settings, entries)
            if not (asked == self._asked and _is_same_run(self.player.job, job)):
                self._begin(job, asked)
                with suppress(OSError, FollowerError):
                    self._keep(playing=asked, since=int(time.time()))

    def play_demo(self) -> None:
        """Add the bundled piece, and follow a synthesized performance of it, aloud."""
        with incoming(self.catalogue, "Minuet in G.musicxml", SCORE_PATH.stat().st_size) as draft:
            entry, _ = add(self.catalogue, shutil.copyfile(SCORE_PATH, draft))
        # The player's own choices are not this performance's. With short pages, a large screen turns too.
        entry = replace(entry, record={"choices": {"title": entry.title, "keep_breaks": True}}, problem="")
        job = Job(entry.title, self._settings, [entry], _demo_source)
        self._begin(job, {"demo": True})

    def stop(self) -> None:
        """Returns once a recording is complete."""
        with self._lock:
            job = self.player.job
            self._begin(None, {})
            if self._kept.get("playing"):
                self._keep(playing=None, since=None)
        if job:
            self.player.wait_for(job)

    def resume(self) -> None:
        """Go on with what was being played when the library was last open, if that ended in a crash."""
        if (asked := self._kept.get("playing")) and time.time() - self._kept.get(
            "since", 0
        ) < MOST_AGE_SECONDS:
            with suppress(FollowerError):
                self.play(asked)

    def set_input(self, table: object) -> None:
        """A run that is listening begins again with the new input."""
        with self._lock:
            self.input = structure(table, InputSettings)
            job = self.player.job
            if job and not job.source and job.state != "stopped":
                self.play(self._asked)
            self._keep(input=as_table(self.input))

    def take(self, id: object, name: object) -> Path:
        """The folder of a finished recording."""
        takes = takes_of(entry := self.catalogue.find(id))
        if name not in list(takes):
            raise FollowerError("this recording no longer exists")
        job = self.player.running
        if job and job.settings.output.record == entry.folder / TAKES and name == next(iter(takes)):
            raise FollowerError("this is still being recorded: press Stop first")
        return takes[str(name)]

    def close(self) -> None:
        with suppress(OSError, FollowerError):
            self.stop()
        self.player.close()

    def _member(self, number: int, id: str) -> Entry:
        try:
            return self.catalogue.find(id)
        except FollowerError:
            raise FollowerError(
                f"piece {number} of the set list is no longer in the library's folder"
            ) from None

    def _begin(self, job: Job | None, asked: Record) -> None:
        self._asked = asked
        self.player.play(job)

    def _keep(self, **changes: object) -> None:
        self._kept = update_record(self._file, "library", _FIELDS, **changes)


def _is_same_run(present: Job | None, wanted: Job) -> bool:
    def essentials(job: Job) -> object:
        return job.settings, [(entry.path, entry.choices) for entry in job.entries]

    return bool(present and present.state != "stopped" and essentials(present) == essentials(wanted))


def _demo_source(say: Callable[[str], None]) -> Source:
    from follower.daemon.demonstration import demo_source
    from follower.daemon.sources import Paced

    return Paced(demo_source(say, aloud=True))
