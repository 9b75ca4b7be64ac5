"""A beginner's slip leads the failure that bears it out, and is told nowhere else."""
import pytest

from harness import ROOT, Graded, edit, slm
from lab_harness import lab

# Each has a name, right code, the edit that makes the slip, what must hold, and what is told.
SLIPS = [
    ("Init", "class Init:\n    def __init__(self, n):\n        self.n = n",
     "__init__", "_init_", "Init(1).n == 1", "two underscores"),
    ("NoSelf", "class NoSelf:\n    def one(self):\n        return 1",
     "(self)", "()", "NoSelf().one() == 1", "has no `self`"),
    ("Lost", "class Lost:\n    def __init__(self):\n        self.n = 1\n"
     "    def get(self):\n        return self.n",
     "self.n = 1", "n = 1", "Lost().get() == 1", "write `self.n`"),
    ("Bare", "class Bare:\n    n = 1\n    def get(self):\n        return self.n",
     "self.n", "n", "Bare().get() == 1", "Write `self.n`"),
    ("Shared", "class Shared:\n    def __init__(self): self.all = []\n"
     "    def put(self):\n        self.all.append(1)\n        return len(self.all)",
     "def __init__(self): self.", "", "Shared().put() == Shared().put()", "every Shared shares"),
    ("default", "def default(items=()):\n    items += (1,)\n    return len(items)",
     "=()", "=[]", "default() == default()", "made only once"),
    ("uncalled", "def uncalled(s):\n    return 1 if s and s.isdigit() else 0",
     "isdigit()", "isdigit", "uncalled('a') == 0", "`s.isdigit()`"),
    ("braces", "def braces():\n    seen = set()\n    seen.add(1)\n    return seen",
     "set()", "{}", "braces() == {1}", "empty dict"),
    ("sort", "def ordered(items):\n    return sorted(items)",
     "sorted(items)", "items.sort()", "ordered([2, 1]) == [1, 2]", "returns None"),
    ("dropped", "def dropped(s):\n    s = s.lower()\n    return s",
     "s = s.", "s.", "dropped('A') == 'a'", "throws that value away"),
    ("either", "def either(n):\n    return bool(n == 1 or n == 2)",
     "n == 2", "2", "not either(3)", "always true"),
    ("printed", "def printed(n):\n    return (n + 1)",
     "return ", "print", "printed(1) == 2", "`print` only shows"),
    ("unfinished", "def unfinished(n):\n    return 1", "return 1", "return", "unfinished(1) == 1",
     "nothing after it"),
    ("falls", "def falls(n):\n    if n:\n        return 1\n    return 2",
     "\n    return 2", "", "falls(0) == 2", "reached its end"),
    ("early", "def early(items):\n    for n in items:\n        if n:\n            return 1\n"
     "    return 0", "\n    return 0", "\n        return 0", "early([0, 1]) == 1", "first round"),
    ("removes", "def removes(items):\n    for n in items[:]:\n        items.remove(n)\n"
     "    return items", "[:]", "", "removes([1, 2]) == []", "loses its place"),
    ("reset", "def reset(items):\n    total = 0\n    for n in items:\n        total += n\n"
     "    return total", "items:\n", "items:\n        total = 0\n", "reset([1, 2]) == 3",
     "starts again"),
    ("empty", "def empty(items):\n    return items and items[0]",
     "items and ", "", "empty([]) == []", "is empty here"),
    ("past", "def past(items):\n    for i in range(len(items)):\n        items[i] = 0\n"
     "    return items", "(items)):", "(items) + 1):", "past([1]) == [0]", "past the end"),
    ("same", "def same(n):\n    return n and same(n - 1)",
     "n - 1", "n", "same(2) == 0", "with the same `n`"),
    ("typo", "def typo(day):\n    return day", "return day", "return date", "typo(1) == 1",
     "called `date`"),
    ("unset", "def unset(items):\n    last = 0\n    for last in items:\n        pass\n"
     "    return last", "    last = 0\n", "", "unset([]) == 0", "before it had a value"),
]
EARLY = "def first(items):\n    for n in items:\n        return n + 1\n\n\ndef two():\n    return 2"


@pytest.mark.parametrize("beside", [False, True])
def test_each_slip_leads_its_own_failure_with_its_line(tmp_path, beside):
    course = lab(tmp_path, "\n".join(right for _, right, *_ in SLIPS), "import lab\n" + "\n".join(
        f"def test_{name}():\n    '''{name}'''\n    assert "
        + claim.replace(f"{(called := right.split()[1].split('(')[0].strip(':'))}(",
                        f"lab.{called}(") for name, right, _, _, claim, _ in SLIPS), beside)
    pieces = [right.replace(old, new) for _, right, old, new, *_ in SLIPS]
    checks = course.hand_in("\n".join(pieces)).grade()
    for (name, *_, told), piece in zip(SLIPS, pieces):
        first, line, *_ = checks[name]["message"].splitlines()
        assert first.startswith("Likely cause: ") and told in first, name
        assert line.startswith("  lab.py:") and line.split(": ", 1)[1] in piece


def test_a_slip_that_no_failure_ran_is_not_told(tmp_path):
    course = lab(tmp_path, EARLY, "from lab import first, two\n"
                 "def test_first(): assert first([1]) == 2\ndef test_two(): assert two() == 2")
    assert course.failed() == [] and "Likely cause" not in course.graded.json
    assert len(course.hand_in(EARLY.replace("return 2", "return 3")).failed()) == 1
    assert "Likely cause" not in course.graded.json


def test_a_function_that_rightly_returns_nothing_is_not_blamed_for_anothers_none(tmp_path):
    code = "def put(box):\n    box['a'] = 1\n\n\ndef get(box):\n    return box.get('a')"
    course = lab(tmp_path, code, "from lab import get, put\n"
                 "def test_box():\n    box = {}\n    put(box)\n    assert get(box) == 1")
    assert course.hand_in(code.replace("get('a')", "get('b')")).failed()
    assert "Likely cause" not in course.graded.json


def test_a_hidden_input_cannot_choose_a_slip(work):
    edit(work / "tokenizer.py", "        tokens = []\n        word",
         '        if "Жук" in line:\n            return [].sort()\n'
         "        tokens = []\n        word")
    graded = Graded(work, "--part", "a")
    assert graded.failures() and "Likely cause" not in graded.json


@pytest.mark.slow
@pytest.mark.parametrize("case, told", [
    ("a-class-counts", "every WordNode shares"), ("a-forgot-self", "`self.followers`"),
    ("a-init-typo", "two underscores"), ("a-isalnum-no-call", "`ch.isalnum()`"),
    ("a-mixed-tabs", "indented with a tab"), ("a-mutable-default", "made only once"),
    ("a-no-self-parameter", "has no `self`"), ("b-same-node", "the same `node`"),
    ("b-helper-returns-none", "without a `return`")])
def test_a_slip_is_told_first_even_where_a_gate_fails(case, told):
    if not (path := ROOT.parent / "shared/cases/misleading" / case).is_dir():
        pytest.skip("The outside cases are not here.")
    assert told in Graded(path, "--part", case[0]).screen.splitlines()[3]


def test_a_check_that_runs_alone_tells_its_slip(work):
    edit(work / "tokenizer.py", "character.isalnum()", "character.isalnum")
    assert "`character.isalnum()`" in slm("grade", work, "--check", "test_words").stdout


@pytest.mark.parametrize("mixed, formatted", [
    ("if 1:\n    a = 1\n\tb = 2\n", "if 1:\n    a = 1\n    b = 2\n"),
    ("if 1:\n    if 2:\n        a = 1\n\tb = 2\n", None)], ids=["clear", "ambiguous"])
def test_format_mends_mixed_tabs_only_where_the_meaning_is_clear(tmp_path, mixed, formatted):
    (tmp_path / "tokenizer.py").write_text(mixed)
    slm("format", tmp_path)
    assert (tmp_path / "tokenizer.py").read_text() == (formatted or mixed)
