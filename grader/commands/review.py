"""slm review: marks a class in the browser."""
from pathlib import Path

import click

from grader.commands import options


@click.command()
@click.argument("folder", type=options.PATH, metavar="DIR")
@options.port
@options.no_browser
def run(folder: Path, port: int, no_browser: bool) -> None:
    """Read and mark, in the browser, the class that `slm class` graded into DIR."""
    from grader.review.server import serve

    serve(folder, port, not no_browser)
