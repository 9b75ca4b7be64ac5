"""One module per `slm` command. Each imports what it needs only when it runs."""
from importlib import import_module
from importlib.util import find_spec

import click

COMMANDS = {  # Each one's module in commands/.
    "grade": "grade",
    "class": "grade_class",
    "kit": "kit",
    "gradescope": "gradescope",
    "explore": "explore",
    "books": "books",
    "verify": "verify",
    "format": "format_code",
    "pack": "pack",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        # A kit lacks those that are for staff.
        return [name for name, module in COMMANDS.items() if find_spec(f"grader.commands.{module}")]

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"grader.commands.{COMMANDS[name]}").run
        return command


app = Commands(help="Grade and explore small language models.",
               context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
