"""Times `slm review` in Chromium, and a rerun of `slm class`, on a gradebook of six parts.

Usage: python tests/benchmarks/review_speed.py FOLDER [SIZE]...

A few submissions with a mistake in every part are graded, and their files and results are copied
to the rest of the class. Each student already has three comments. FOLDER keeps the gradebooks.
"""
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from datetime import datetime, timezone
from pathlib import Path

from msgspec.structs import replace

from grader.course import find_course
from grader.authoring.verify.mistakes import read_mistakes
from grader.files import write_tree
from grader.gradebook.decisions import Give, Wording
from grader.gradebook.digests import engine_digest
from grader.gradebook.folder import Folder
from grader.gradebook.opening import open_gradebook
from grader.read.reader import read_submission

sys.path.append(str(Path(__file__).parent.parent))
from review_harness import Review, chromium  # noqa: E402

COURSE = find_course()
GRADED = 4
ROUNDS = 9
READING_SECONDS = 0.8  # Long enough for the writing of the files to have begun.


def grade_a_few(folder):
    chance = random.Random(0)
    for number in range(GRADED):
        work = read_submission(COURSE.reference, COURSE)
        for part_id in COURSE.rubrics:
            work = chance.choice(read_mistakes(COURSE, part_id)).planted_in(work)
        write_tree(folder / f"class/student-{number}", work.files)
    grade_class(folder / "class", "--out", folder / "few")


def grade_class(*args):
    subprocess.run([sys.executable, "-m", "grader", "class", *args,
                    *(f"--part={part_id}" for part_id in COURSE.rubrics)],
                   check=True, stdout=subprocess.DEVNULL)


def enlarge(folder, size):
    with open_gradebook(Folder(folder), engine_digest()) as gradebook:
        gradebook.start_saving()
        models = list(gradebook.students.values())
        for number in range(GRADED, size):
            key, model = f"student-{number}", models[number % GRADED]
            gradebook.students[key] = replace(
                model, key=key, name=key, id=key, file_name=key, names=[key], ids={"folder": key},
                attempts={part_id: [replace(attempts[-1], source=key)]
                          for part_id, attempts in model.attempts.items()})
        gradebook.index()
        now = datetime.now(timezone.utc)
        gradebook.add(Wording(id=f"{part_id}{number}", reason=f"Comment {number}", points=-1,
                              when=now) for number in range(20) for part_id in "abc")
        gradebook.add(
            Give(student=key, name=key, part=part_id, comment=f"{part_id}{number % 20}", when=now)
            for number, key in enumerate(gradebook.students) for part_id in "abc")
        for student in gradebook.students.values():
            gradebook.update(student)


def milliseconds(page, action, is_done):
    """Time from an action in the page until a condition holds and the result is painted."""
    return page.evaluate(f"""async () => {{
        const start = performance.now(), one = selector => document.querySelector(selector);
        {action};
        do await new Promise(requestAnimationFrame); while (!({is_done}));
        await new Promise(setTimeout);
        return performance.now() - start;
    }}""")


def measure(page, folder):
    with Review(folder) as review:
        review.ask("gradebook.csv")  # This writes every file, as `slm class` would have.
    start = time.perf_counter()
    with Review(folder) as review:
        times = defaultdict(list, start=[1000 * (time.perf_counter() - start)])
        for _ in range(3):
            start = time.perf_counter()
            page.goto(review.address)
            times["open"].append(1000 * (time.perf_counter() - start))
        page.click("button[data-student] >> nth=0")
        for place in range(2, ROUNDS + 2):
            page.click(".pane:visible .line >> nth=4")
            page.fill(".editor textarea", f"New comment {place}")
            times["save"].append(milliseconds(page, "one('.editor').requestSubmit()",
                                              "!one('.editor')"))
            time.sleep(READING_SECONDS)
            times["next"].append(milliseconds(page, "one('#next').click()",
                                              f"one('#place').textContent.startsWith('{place} ')"))
    for _ in range(3):
        for name, action in {"rerun": lambda: grade_class("--out", folder),
                             "index.html": lambda: page.goto((folder / "index.html").as_uri())
                             }.items():
            start = time.perf_counter()
            action()
            times[name].append(1000 * (time.perf_counter() - start))
    return times


def main(folder, sizes):
    if not (folder / "few").exists():
        grade_a_few(folder)
    with chromium() as browser:
        for size in sizes:
            shutil.rmtree(folder / str(size), ignore_errors=True)
            enlarge(shutil.copytree(folder / "few", folder / str(size)), size)
            times = measure(browser.new_page(), folder / str(size))
            print(f"{size} students, median (worst) ms:", *(
                f"{name} {statistics.median(each):.0f} ({max(each):.0f})"
                for name, each in times.items()), sep="  ", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), list(map(int, sys.argv[2:])) or [100, 1000])
