"""slm review: marks a class in the browser."""
from pathlib import Path

import click

from grader.commands import options


@click.command()
@click.argument("folder", type=options.PATH, metavar="DIR")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N",
              help="The default is any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def run(folder: Path, port: int, no_browser: bool) -> None:
    """Read and mark, in the browser, the class that `slm class` graded into DIR."""
    from grader.review.server import serve

    serve(folder, port, not no_browser)
