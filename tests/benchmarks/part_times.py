"""Time the grading of the reference for parts g and h, beside parts a and b.

Each is a whole command from a cold start. They take turns, and each figure is a median.
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

TURNS, SLOWEST = 7, 5


def seconds_to_grade(parts):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "grader", "grade", *(f"--part={each}" for each in parts)],
                   cwd=Path(__file__).parents[2], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main():
    turns = [{parts: seconds_to_grade(parts) for parts in ("ab", "g", "h")} for _ in range(TURNS)]
    ratios = {part: statistics.median(turn[part] / turn["ab"] for turn in turns) for part in "gh"}
    for part, ratio in ratios.items():
        print(f"Part {part} takes {ratio:.2f} times as long as parts a and b (at most {SLOWEST}).")
    sys.exit(max(ratios.values()) > SLOWEST)


if __name__ == "__main__":
    main()
