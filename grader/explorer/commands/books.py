"""`slm books`."""
from pathlib import Path

import click


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--list", "list_only", is_flag=True,
              help="Show the names and titles, and download nothing.")
@click.option("--to", "folder", type=click.Path(file_okay=False, path_type=Path), metavar="FOLDER",
              help="Copy each book to FOLDER/NAME.txt, unless that file exists.")
def run(names: tuple[str, ...], list_only: bool, folder: Path | None) -> None:
    """Download the course's books, and print their paths."""
    from grader.explorer.course import find_our_course
    from grader.explorer.books import Library

    library = Library(find_our_course())
    if list_only:
        for name, title in library.titles.items():
            print(f"{name:10}{title}")
    else:  # All or none, so that $(slm books ...) never gives fewer books than were asked for.
        paths = library.fetch(*names or library.titles)
        if folder:
            paths = [_copy(path, folder) for path in paths]
        print(*paths, sep="\n")


def _copy(book: Path, folder: Path) -> Path:
    from grader.files import write_whole

    copy = folder / book.name.lower()
    if not copy.exists():  # The student may have edited it.
        write_whole(copy, book.read_bytes())
    return copy
