"""One module per `slm` command. Each imports what it needs only when it runs."""
import os
from importlib import import_module
from importlib.util import find_spec

import click

from grader import add_ons
from grader.commands import options

COMMANDS = {  # Each one's module in commands/.
    "grade": "grade",
    "class": "grade_class",
    "review": "review",
    "kit": "kit",
    "gradescope": "gradescope",
    "new": "new",
    "verify": "verify",
    "format": "format_code",
    "pack": "pack",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = add_ons.installed()
        if os.environ.get("SLM_COURSE"):
            from grader.course import find_course
            names = find_course().policy.add_ons
        return list(_modules(names))

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if not (module := _modules(add_ons.installed()).get(name)):
            return None
        command: click.Command = import_module(module).run
        if not any("--course" in parameter.opts for parameter in command.params):
            options.course(command)
        return command


def _modules(add_on_names: list[str]) -> dict[str, str]:
    """Return each command's module. A kit lacks those that are for staff."""
    modules = {name: f"grader.commands.{module}" for name, module in COMMANDS.items()
               if find_spec(f"grader.commands.{module}")}
    for add_on in add_on_names:
        modules |= add_ons.commands_of(add_on)
    return modules


app = Commands(help="Grade Python coursework.",
               context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
