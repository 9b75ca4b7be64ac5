"""The shape of a part's rubric.toml."""
import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

Points = Annotated[float, Meta(ge=0)]
Percent = Annotated[float, Meta(ge=0, le=100)]
ImportName = Annotated[str, Meta(pattern=r"^\w+$")]
InnerPath = Annotated[str, Meta(pattern=r"^(?![./\\])(?!.*[/\\]\.\.)")]  # Never leaves its folder.
Visibility = Literal["visible", "after_due_date", "after_published", "hidden"]
GATES = {"compile": "Files and syntax", "interface": "Classes and methods",
         "forbidden": "Nothing forbidden", "style": "Style"}


class Table(Struct, forbid_unknown_fields=True, kw_only=True, frozen=True):
    """A TOML table in which a mistyped key is an error."""


class Rule(Table, tag_field="kind", kw_only=True, frozen=True):
    title: str
    points: Points


class Official(Rule, tag="checks", kw_only=True, frozen=True):
    """Partial credit, by the weights of the official checks that name this criterion."""


class SelfTests(Rule, tag="self_tests", kw_only=True, frozen=True):
    """The share of the student's own tests that pass."""


class Coverage(Rule, tag="coverage", kw_only=True, frozen=True):
    """All or nothing: the student's tests cover enough lines and branches of each file."""

    files: list[str]
    percent: Percent


class TestStrength(Rule, tag="test_strength", kw_only=True, frozen=True):
    """By file of the coverage rule: the student's tests notice enough of the bugs planted in it."""

    percent: Percent


class Manual(Rule, tag="manual", kw_only=True, frozen=True):
    """Marked by the instructor, who reads the file."""

    file: str
    untouched: str = ""  # In a kit, the fingerprint of the starter's file.


class Withheld(Table, kw_only=True, frozen=True):
    """All that a kit knows of a hidden check."""

    title: str
    weight: float
    criterion: str


class Rubric(Table, kw_only=True, frozen=True):
    title: str
    files: list[str]  # The part's own. With none of them it is not handed in.
    uses: list[str] = []  # Files of other parts that it cannot run without.
    given: list[InnerPath] = []  # Files of starter/ that the grader supplies itself.
    optional: list[str] = []  # Those of its files whose absence fails no gate.
    tests: list[str] = []  # Those of its files that are the student's tests.
    aliases: dict[str, list[str]] = {}  # Other names, as glob patterns, under which a file comes.
    interface: dict[str, list[str]] = {}  # By file: calls that must fit, as "Class.f(self, x)".
    forbidden: list[str] = []  # As "sorted", ".sort", "while", "import heapq" or "math.sqrt".
    scripts: list[str] = []  # Those of its files that are programs, which no gate imports.
    fresh_modules: bool = False  # Whether each check starts with the student's code imported anew.
    checks: list[str]  # In the handout's order. A file named hidden*.py holds hidden checks.
    weights: dict[str, Points] = {}  # By a test's name, or a pattern.
    hidden_visibility: Visibility = "visible"  # When Gradescope shows how hidden checks went.
    withheld: list[Withheld] = []  # Written by `slm kit`, in place of the hidden files.
    style: Literal["gate", "deduction", "off"] = "gate"
    style_percent: Percent = 10  # The most that a deduction takes.
    style_ignore: list[str] = []
    starter_percent: Percent = 0  # The most that the starter may earn.
    starter_compiles: bool = True
    libraries: list[ImportName] = []  # What students may import, beyond the standard library.
    packages: list[str] = []  # What pip installs for the part, if not just its libraries.
    preload: list[str] = []  # Slow imports, done once and not on the student's time.
    criteria: dict[str, Official | SelfTests | Coverage | TestStrength | Manual]

    def __post_init__(self) -> None:
        covered = self.covered
        if self.scores_test_strength and not covered:
            raise ValueError("test_strength needs a coverage criterion, which names its files")
        named = {*self.optional, *self.tests, *self.aliases, *self.interface, *covered}
        if unknown := named - {*self.files}:
            raise ValueError(f"{min(unknown)} is not among the part's files")
        if self.forbidden and any(name.endswith(".ipynb") for name in self.files):
            raise ValueError("`forbidden` reads .py files, and not a notebook that runs whole")
        if taken := self.criteria.keys() & {*self.gates, "style"}:
            raise ValueError(f"{min(taken)} is the name of a gate, which the part has already")

    @property
    def gates(self) -> list[str]:
        is_on = {"forbidden": bool(self.forbidden), "style": self.style == "gate"}
        return [gate for gate in GATES if is_on.get(gate, True)]

    @property
    def needed(self) -> list[str]:
        return self.files + self.uses

    @property
    def covered(self) -> list[str]:
        return [name for rule in self.criteria.values() if isinstance(rule, Coverage)
                for name in rule.files]

    def names_required_in(self, file: str) -> list[str]:
        """Return the classes and functions that the interface asks of a file."""
        return [re.split(r"[.(]", call)[0] for call in self.interface.get(file, [])]

    @property
    def scores_test_strength(self) -> bool:
        return any(isinstance(rule, TestStrength) for rule in self.criteria.values())

    @property
    def points(self) -> float:
        return sum(rule.points for rule in self.criteria.values())
