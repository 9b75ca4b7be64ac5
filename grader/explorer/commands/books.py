"""`slm books`."""
import click


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--list", "list_only", is_flag=True,
              help="Show the names and titles, and download nothing.")
def run(names: tuple[str, ...], list_only: bool) -> None:
    """Download the course's books, and print their paths."""
    from grader.explorer.course import find_our_course
    from grader.explorer.books import Library

    library = Library(find_our_course())
    if list_only:
        for name, title in library.titles.items():
            print(f"{name:10}{title}")
    else:  # All or none, so that $(slm books ...) never gives fewer books than were asked for.
        print(*library.fetch(*names or library.titles), sep="\n")
