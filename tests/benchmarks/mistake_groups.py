"""Measures the groups by mistake, on a class for part a with planted mistakes.

Usage: python tests/benchmarks/mistake_groups.py FOLDER [SEED]

Each mistake of mistakes_in_styles.toml is made in the reference and in several other styles. Every
third of those students makes a second mistake, in the other file. More students each make a
mistake that nobody else makes, and so belong in no group. FOLDER keeps the class and its results.
"""
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import msgspec

from grader.course import find_course
from grader.authoring.verify.mistakes import read_mistakes
from grader.files import write_tree
from grader.read.submission import Submission

COURSE = find_course()
MISTAKES = {mistake.name: mistake for mistake in read_mistakes(COURSE, "a")}
IN_STYLES = msgspec.toml.decode(Path(__file__).with_name("mistakes_in_styles.toml").read_bytes())
REFERENCE = {name: (COURSE.root / "solution" / name).read_bytes()
             for name in COURSE.rubrics["a"].files}
LONERS = 30


def planted(name, style=None):
    """Return the one file that has this mistake."""
    file = MISTAKES[name].file
    if not style:
        return {file: MISTAKES[name].planted_in(Submission(files=REFERENCE)).files[file]}
    old, new = IN_STYLES[name][style]
    text = (COURSE.root / "tests/right_styles" / style / file).read_text("utf-8")
    assert old in text, (name, style)
    return {file: text.replace(old, new).encode()}


def write_class(folder, seed):
    """Return each student's mistakes."""
    chance = random.Random(seed)
    ways = [(name, style) for name, styles in IN_STYLES.items() for style in (None, *styles)]
    plans = [[way] if place % 3 else [way, chance.choice(
        [other for other in ways if MISTAKES[other[0]].file != MISTAKES[way[0]].file])]
        for place, way in enumerate(ways)]
    plans += [[(name, None)] for name in chance.sample(sorted(MISTAKES.keys() - IN_STYLES), LONERS)]
    made = {}
    for number, plan in enumerate(plans):
        files = dict(REFERENCE)
        for way in plan:
            files |= planted(*way)
        write_tree(folder / f"student-{number:03}", files)
        made[f"student-{number:03}"] = [name for name, _ in plan]
    return made


def main(folder, seed):
    made = write_class(folder / "class", seed)
    subprocess.run([sys.executable, "-m", "grader", "class", folder / "class", "--part", "a",
                    "--out", folder / "out"], check=True, stdout=subprocess.DEVNULL)
    page = (folder / "out/index.html").read_text("utf-8")
    groups = [names.split() for names in re.findall(r'data-opens data-students="([^"]*)"', page)]
    counts = [Counter(name for student in group for name in made[student]) for group in groups]
    shares = [max(count.values()) / len(group) for count, group in zip(counts, groups)]
    for count, group, share in zip(counts, groups, shares):
        if share < 0.9:
            print(f"A mixed group of {len(group)}: {dict(count)}")
    makers = Counter(name for names in made.values() for name in names if name in IN_STYLES)
    together = {name: max([1, *(count[name] for count in counts)]) for name in makers}
    for name in makers:
        if together[name] < makers[name]:
            print(f"{together[name]} of {makers[name]} are together: {name}")
    print(f"{len(made)} students, {len(groups)} groups.")
    print(f"Members who have their group's mistake: "
          f"{sum(max(count.values()) for count in counts) / sum(map(len, groups)):.0%}")
    print(f"Groups in which at least 90% do: {sum(share >= 0.9 for share in shares)}")
    print(f"Makers of a mistake who are in its main group: "
          f"{sum(together.values()) / makers.total():.0%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0)
