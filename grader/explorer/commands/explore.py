"""`slm explore`."""
from pathlib import Path

import click

from grader.commands import options

STORY = "test_files/story.txt"


@click.command()
@options.submission
@click.option("--text", type=options.PATH, metavar="FILE", multiple=True,
              help="A UTF-8 text to learn from. May be repeated.")
@options.parts
@click.option("--model", type=options.PATH, metavar="FILE",
              help="A saved network. Without it, a small one is trained.")
@options.port
@options.no_browser
@options.trust
def run(path: Path | None, text: tuple[Path, ...], part: tuple[str, ...], model: Path | None,
        port: int, no_browser: bool, trust: bool) -> None:
    """Open your model in a browser."""
    import sys
    import threading
    import webbrowser
    from contextlib import closing

    from grader.explorer.course import find_our_course
    from grader.explorer.explorer import Explorer
    from grader.explorer.texts import LoadedTexts

    course = find_our_course(path)
    path = course.submission(path)
    loaded = LoadedTexts()
    loaded.open_with(text or [course.root / STORY])
    from grader.explorer.server import listen

    with closing(Explorer(course, course.choose(part), path, loaded, model,
                          trust or course.owns(path))) as explorer:
        server = listen(explorer, port)
        explorer.start()
        address = f"http://{server.host}:{server.port}/"
        print(f"Exploring {path} at {address}\nPress Ctrl-C to stop.", flush=True)
        if sys.stdout.isatty() and not no_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()
