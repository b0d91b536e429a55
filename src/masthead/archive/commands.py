"""The library calls under `masthead archive`."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from masthead.archive.cluster import Crew, connected, require_ray
from masthead.archive.dispatch import dispatch, pieces_of, places
from masthead.archive.finding import copies_among, media_jobs, voyage_jobs
from masthead.archive.folder import Results, open_results
from masthead.archive.jobs import Job, digest
from masthead.archive.tasks import Detecting, Logging, Looking, Task
from masthead.archive.worker import Orders, Piece
from masthead.errors import InputError
from masthead.media.sources import OnError

type Paths = str | Path | Iterable[str | Path]
type OnProgress = Callable[[int, int], None]  # the frames that are done, and all that this run has to do


@dataclass
class Outcome:
    results: dict[Path, Path] = field(default_factory=dict)  # of each source that has one, in the order given
    done_before: int = 0
    errors: list[InputError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # of what was left out, and is no error


def detect(
    paths: Paths,
    out: str | Path,
    *,
    looking: Looking | None = None,
    crew: Crew | None = None,
    on_error: OnError | None = None,
    on_progress: OnProgress | None = None,
) -> Outcome:
    """Leaves in `out` a file of JSON lines for each picture, video or rig file that has none yet."""
    sitting = _Sitting(paths, out, looking, crew, on_error, on_progress)
    return sitting.do(Detecting(), media_jobs(sitting.paths, sitting.out, sitting.fail))


def run(
    paths: Paths,
    out: str | Path,
    *,
    nav: str | Path | None = None,
    hfov_deg: float | None = None,
    height_m: float | None = None,
    mission: str | Path | None = None,
    craft: str | None = None,
    clock_ahead_h: float = 0,
    looking: Looking | None = None,
    crew: Crew | None = None,
    on_error: OnError | None = None,
    on_progress: OnProgress | None = None,
) -> Outcome:
    """Leaves in `out` a voyage for each video or rig file that has none yet.

    Without `nav`, each takes the log that lies beside it under its name, if there is one. `clock_ahead_h` is
    for cameras that write local time as UTC.
    """
    from masthead.inspection.mission import read_mission

    sitting = _Sitting(paths, out, looking, crew, on_error, on_progress)
    task = Logging(
        hfov_deg, height_m, read_mission(mission).geojson() if mission else None, craft, clock_ahead_h
    )
    if nav and not Path(nav).is_file():
        raise InputError(f"{nav}: no such log file")
    jobs = voyage_jobs(sitting.paths, sitting.out, Path(nav) if nav else None, sitting.fail)
    copies = copies_among(jobs)
    outcome = sitting.do(task, (job for job in jobs if job not in copies))
    outcome.notes += (
        f"{copy.source} is left out: it is a copy of {job.source}" for copy, job in copies.items()
    )
    return outcome


class _Sitting:
    def __init__(
        self,
        paths: Paths,
        out: str | Path,
        looking: Looking | None,
        crew: Crew | None,
        on_error: OnError | None,
        on_progress: OnProgress | None,
    ) -> None:
        require_ray()
        self.paths = [Path(paths)] if isinstance(paths, str | Path) else list(map(Path, paths))
        self.out, self._looking, self._crew = Path(out), (looking or Looking()).settled(), crew or Crew()
        self._on_error, self._on_progress, self._outcome = on_error, on_progress, Outcome()

    def fail(self, error: InputError) -> None:
        self._outcome.errors.append(error)
        if self._on_error:
            self._on_error(error)

    def do(self, task: Task, found: Iterable[Job]) -> Outcome:
        orders, outcome = Orders(task, self._looking, self._looking.fingerprint()), self._outcome
        jobs = {job.name(digest(orders.fingerprint, task.settings(job))) + task.suffix: job for job in found}
        if not jobs and not outcome.errors:
            raise InputError(f"{', '.join(map(str, self.paths))}: no recordings here")
        with open_results(self.out, {name: task.footage(job) for name, job in jobs.items()}) as results:
            due = {}
            for name, job in jobs.items():
                if (faults := results.recall(name)) is None:
                    due[name] = job
                self._complain(faults or [])
            if due:
                self._do_all(orders, due, results)
        outcome.notes += results.notes
        outcome.done_before = len(jobs) - len(due)
        outcome.results = {
            job.source: path for name, job in jobs.items() if (path := self.out / name).exists()
        }
        return outcome

    def _do_all(self, orders: Orders, jobs: Piece, results: Results) -> None:
        frames = {name: job.frames() for name, job in jobs.items()}
        done, total, progress = 0, sum(frames.values()), self._on_progress or (lambda *_: None)
        progress(done, total)
        with connected(self._crew, len(jobs)) as crew:
            pieces = pieces_of(jobs, frames, places(crew))
            with closing(dispatch(orders, pieces, crew, results.new_bench)) as ended:
                for made, faults in ended:
                    results.keep(made, faults)
                    self._complain(faults)
                    progress(done := done + frames[made.name], total)

    def _complain(self, faults: list[str]) -> None:
        for fault in faults:
            self.fail(InputError(fault))
