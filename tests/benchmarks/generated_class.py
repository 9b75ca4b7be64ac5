"""Writes a made-up class for parts a and b, in which no two submissions have the same text.

Usage: python tests/benchmarks/generated_class.py FOLDER SIZE
"""
import random
import sys
from pathlib import Path

from grader.course import find_course
from grader.files import write_tree
from grader.read.submission import Submission
from grader.authoring.verify.mistakes import read_mistakes

sys.path.append(str(Path(__file__).parent.parent))
from harness import zipped  # noqa: E402

COURSE = find_course()
FILES = [name for part in "ab" for name in COURSE.rubrics[part].files]
STYLES = sorted(path for path in (COURSE.root / "tests/right_styles").iterdir()
                if path.is_dir() and any((path / name).exists() for name in FILES))
MISTAKES = [mistake for part in "ab" for mistake in read_mistakes(COURSE, part)]
# A kind's share of the class. The rest is right. With a small size, each kind still comes once.
SHARES = {"buggy": 0.45, "empty": 0.02, "corrupt": 0.02, "hanging": 0.005}
# Both hang on nearly every check of both parts.
LOOP = b"for character in line:\n"
START = b"i = 0\n        while i < len(line):\n            "
LOOPS = {"hanging": START + b"character = line[i]\n",
         "wandering": START + b"i -= 1\n            character = line[0]\n"}
ANIMALS = "owl fox hare wren mole toad newt lynx crow seal".split()


def generate(folder, size, seed=0, shares=SHARES, styles=STYLES):
    """Write the class. Give each submission's kind, such as "buggy 17", by its path."""
    chance = random.Random(seed)
    kinds = [kind for kind, share in shares.items() if share
             for _ in range(max(1, round(share * size)))]
    kinds = (kinds[::-1] + ["right"] * size)[:size]
    chance.shuffle(kinds)
    written = {}
    for number, kind in enumerate(kinds):
        path = Path(folder, f"student-{number:04}")
        variant, files = _files(kind, chance, styles)
        files = {name: _personal(name, text, number, chance) for name, text in files.items()}
        if kind == "corrupt" or files and number % 5 == 0:
            path, packed = path.with_suffix(".zip"), zipped(files)
            write_tree(path.parent, {path.name: packed[:-100] if kind == "corrupt" else packed})
        else:
            path.mkdir(parents=True)
            write_tree(path, files)
        written[path] = f"{kind} {variant}".strip()
    return written


def _files(kind, chance, styles):
    files = {name: (COURSE.root / "solution" / name).read_bytes() for name in FILES}
    if kind == "right":
        style = chance.choice(styles)
        return style.name, files | {path.name: path.read_bytes() for path in style.glob("*.py")}
    if kind == "buggy":
        mistake = chance.choice(MISTAKES)
        return MISTAKES.index(mistake), mistake.planted_in(Submission(files=files)).files
    if kind in LOOPS:
        assert LOOP in files["tokenizer.py"]
        files["tokenizer.py"] = files["tokenizer.py"].replace(LOOP, LOOPS[kind])
    return "", {} if kind == "empty" else files


def _personal(name, text, number, chance):
    """Make a file this student's own, in a way that changes no score."""
    if name.endswith(".py"):
        text += f"\n\nNOTE = \"{number}: {' '.join(chance.choices(ANIMALS, k=5))}\"\n".encode()
    return text


if __name__ == "__main__":
    generate(sys.argv[1], int(sys.argv[2]))
