"""Writes a new part, and then the settings that only grading it can show."""
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from grader.authoring.draft import Draft
from grader.authoring.new.measure import SolutionTrial, Trials, try_solution, try_starter
from grader.authoring.new.place import Place
from grader.authoring.new.settings import SHARED_TABLES, turn_on, write_settings
from grader.course import SETTINGS, load_course
from grader.course.settings import Policy
from grader.errors import GraderError, MachineError
from grader.files import cannot_write, write_tree


def create(place: Place, draft: Draft, like: Policy | None, tell: Callable[[str], None]) -> Trials:
    """Make the part, and its course if need be. `like` lends its penalties and style rules."""
    policy = Policy(name=place.root.name, parts=[],
                    **{name: getattr(like, name) for name in SHARED_TABLES if like})
    try:
        for folder, files in ((place.solution, draft.solution), (place.starter, draft.starter),
                              (place.checks, draft.tests)):
            write_tree(place.root / folder, files)
        trials = _try_out(place, partial(write_settings, place, draft, policy), tell)
        turn_on(place)
        return trials
    except BaseException as error:
        _remove(place)
        raise cannot_write(place.root, error) if isinstance(error, OSError) else error from None


def _try_out(place: Place, save: Callable[[Trials], None], tell: Callable[[str], None]) -> Trials:
    """Each trial runs under the settings that the last one has shown."""
    save(Trials())
    try:
        tell("Trying the solution...")
        solution = try_solution(load_course(place.root, place.lab), place.part_id, tell)
        save(Trials(solution))
        tell("Trying the starter...")
        trials = Trials(solution, try_starter(load_course(place.root, place.lab), place.part_id))
    except MachineError:
        raise
    except GraderError as error:
        return Trials(SolutionTrial(faults=[str(error)]))
    save(trials)
    return trials


def _remove(place: Place) -> None:
    if not place.is_added:
        with suppress(OSError):
            (place.root / SETTINGS).unlink()
    for folder in place.folders():
        shutil.rmtree(folder, ignore_errors=True)
        if folder.parent != place.root:
            with suppress(OSError):  # It stays if it holds anything else.
                folder.parent.rmdir()
