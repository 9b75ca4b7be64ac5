"""`slm new`."""
import shlex
import sys
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING

import click

from grader.commands import options

if TYPE_CHECKING:
    from grader.authoring.draft import Draft
    from grader.authoring.new.measure import Trials
    from grader.authoring.new.place import Place

LISTS = ("--solution", "--tests", "--starter")


class TakesLists(click.Command):
    """After DIR, `--tests a.py b.py` means `--tests a.py --tests b.py`, so that globs work."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and not args[0].startswith("-"):
            spelt_out: list[str] = []
            for word in args:
                if len(spelt_out) > 1 and spelt_out[-2] in LISTS and not word.startswith("-"):
                    spelt_out.append(spelt_out[-2])
                spelt_out.append(word)
            args = spelt_out
        return super().parse_args(ctx, args)


@click.command(cls=TakesLists)
@click.argument("folder", type=options.PATH, metavar="DIR")
@click.option("--part", metavar="ID",
              help="Make a lab of this name, with files of its own. DIR may be a course already.")
@click.option("--solution", type=options.PATH, metavar="FILE...", multiple=True,
              help="Your solution: files, packages or a folder. With no --tests, an nbgrader or "
                   "Otter source notebook, and its data.")
@click.option("--tests", type=options.PATH, metavar="FILE...", multiple=True,
              help="Its tests, with their helpers and data. One named hidden* is hidden.")
@click.option("--starter", type=options.PATH, metavar="FILE...", multiple=True,
              help="What students start from. Without it, stubs are derived.")
@click.option("--course", type=options.PATH, metavar="DIR",
              help="A course whose penalties and style rules to copy.")
def run(folder: Path, part: str | None, solution: tuple[Path, ...], tests: tuple[Path, ...],
        starter: tuple[Path, ...], course: Path | None) -> None:
    """Make a course or add a lab to one, from a solution and its tests, or else an example."""
    from grader.authoring.new.create import create
    from grader.authoring.new.materials import example, read_materials
    from grader.authoring.new.place import place_for
    from grader.authoring.new.plan import draft_of_files
    from grader.course import load_course

    place = place_for(folder, part)
    if course and place.is_added and course.resolve() != place.root:
        raise click.UsageError(f"{folder} has penalties and style rules already, so leave out "
                               "--course.")
    like = load_course(options.course_at(course)).policy if course else None
    if solution and not (tests or starter):
        from grader.authoring.notebook.part import draft_of_notebook  # nbformat is slow to import.

        draft = draft_of_notebook(solution, place.part_id, click.echo)
    else:
        materials = read_materials(solution, tests, starter) if tests or starter else example()
        click.echo("Asking pytest for the tests...")
        draft = draft_of_files(place.root, materials)
    trials = create(place, draft, like, click.echo)
    _tell(draft, trials, place, folder)
    if trials.solution.faults:
        sys.exit(1)


def _tell(draft: "Draft", trials: "Trials", place: "Place", folder: Path) -> None:
    from grader.course import load_course
    from grader.record import plain

    print(f"Added part {place.part_id} to {folder}." if place.is_added
          else f"Made a course in {folder}.")
    for label, names in (("Students hand in", draft.rubric["files"]),
                         ("Students are given", draft.given),
                         ("Students can read, of your tests", draft.public),
                         ("Kept from students", draft.secret),
                         (f"Stubs to look over, in {place.starter}/", draft.derived)):
        if names:
            print(plain(f"  {label}: {', '.join(names)}"))
    for name in draft.possible_answers:
        print(plain(f"  {name} defines a name that the solution does, so it may give away an "
                    "answer. To keep it from students, use it only in hidden tests."))
    for remark in trials.solution.remarks:
        print(f"  {remark}")
    if trials.starter.percent:
        print(f"  The untouched starter earns up to {trials.starter.percent}% of the points.")
    if not trials.starter.compiles:
        print("  The untouched starter cannot be imported, so it fails the first gate.")
    if trials.solution.faults:
        lines = [f"- {indent(fault, '  ').lstrip()}" for fault in trials.solution.faults]
        click.echo("\n".join(["But the solution fails, so the part cannot be used until you fix "
                              f"{place.solution}/ or {place.checks}/:", *map(plain, lines)]),
                   err=True)
    elif trials.solution.checks == 1:
        print("  The solution passes its one check.")
    else:
        print(f"  The solution passes all {trials.solution.checks} checks.")
    if place.is_added and load_course(place.root).policy.late.due:
        print(f"  The `due` under [late] in course.toml holds for this lab too, until you give it "
              f"its own under [late.parts.{place.lab}].")
    option = f"--course {shlex.quote(str(folder))}" + (f" --part {place.lab}" if place.lab else "")
    print(f"Next, describe the task in {folder / place.assignment / 'handout.md'}, and run:\n"
          f"  slm verify {option}\n  slm kit {place.lab or 'kit'}.zip {option}")
