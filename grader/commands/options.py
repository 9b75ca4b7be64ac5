"""Arguments that several commands share."""
import os
from pathlib import Path

import click

PATH = click.Path(path_type=Path, readable=False)  # Each command says what is wrong with one.


def _must_be_zip(context: click.Context, argument: click.Parameter, path: Path) -> Path:
    if path.suffix.lower() != ".zip":
        raise click.BadParameter(f"{path} does not end in .zip.")
    return path


def course_at(path: Path) -> Path:
    from grader.course import SETTINGS, is_course

    if not is_course(path):
        raise click.BadParameter(f"{path} holds no {SETTINGS}. `slm new` makes a course.",
                                 param_hint="--course")
    return path.resolve()


def _name_the_course(context: click.Context, option: click.Parameter, path: Path | None) -> None:
    if path:
        os.environ["SLM_COURSE"] = str(course_at(path))


course = click.option("--course", type=PATH, metavar="DIR", expose_value=False,
                      callback=_name_the_course,
                      help="The course, if not the one that the grader came with.")
submission = click.argument("path", type=PATH, required=False)
zip_to_write = click.argument("out", type=PATH, metavar="OUT.zip", callback=_must_be_zip)
parts = click.option("--part", metavar="ID", multiple=True, help="Only this part. May be repeated.")
port = click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N",
                    help="The default, 0, is any free one.")
no_browser = click.option("--no-browser", is_flag=True, help="Only print the address.")
trust = click.option("--trust", is_flag=True,
                     help="Run the code even if this machine cannot confine it.")
