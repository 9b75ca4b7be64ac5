"""Which of the student's functions a check can reach, going by the names in their code."""
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from grader.judge.transcript import Use
from grader.sandbox.guest.outline import MODULE, Function
from grader.sandbox.guest.server import OBSERVERS

CONSTRUCTORS = ("__init__", "__post_init__", "__new__")
IMPLIED = ("__eq__", "__hash__")  # Lists, sets and dicts call these without naming them.


class CallGraph:
    def __init__(self, functions: Sequence[Function]) -> None:
        """The part's observers are among the functions, with OBSERVERS as their file."""
        self.functions = functions
        self.spread = Counter(word for function in functions if function.file != OBSERVERS
                              for word in function.words)  # How many functions have each word.
        self._named: dict[str, list[Function]] = defaultdict(list)
        self._storing: dict[str, list[Function]] = defaultdict(list)
        for function in functions:
            self._named[function.file if function.name == MODULE else function.name].append(
                function)
            if function.name in CONSTRUCTORS:
                self._named[function.owner].append(function)
            special = f"__{function.name.strip('_')}__"
            if function.name != special and function.name[0] == function.name[-1] == "_":
                self._named[special].append(function)  # As _str_, which lacks two underscores.
            if function.name == "__eq__":
                self._named["__ne__"].append(function)
            for attribute in function.stores:
                self._storing[attribute].append(function)

    def called_by(self, use: Use) -> list[Function]:
        """Return the functions behind one step of a check. An observer stands for its calls."""
        found = _of_class(self._named[use.name] or self._storing[use.name], use.owner)
        is_observer = use.owner == OBSERVERS
        found = [each for each in found if (each.file == OBSERVERS) == is_observer]
        seen = set(found)
        for function in found:
            if function.file == OBSERVERS:
                found += [each for each in self._callees(function) if each not in seen]
                seen.update(found)
        return [each for each in found if each.file != OBSERVERS]

    def depths(self, start: Iterable[Function]) -> dict[Function, int]:
        """Return all that these functions lead to, each with the fewest calls that it takes."""
        depths = dict.fromkeys(start, 0)
        queue = list(depths)
        for function in queue:
            for callee in self._callees(function):
                if callee not in depths and callee.file != OBSERVERS:
                    depths[callee] = depths[function] + 1
                    queue.append(callee)
        return depths

    def implied_by(self, functions: Iterable[Function]) -> list[Function]:
        owners = {each.owner for each in functions}
        return [each for name in IMPLIED for each in self._named[name] if each.owner in owners]

    def getters_after(self, function: Function) -> list[Function]:
        """Return the methods that read what a method, which itself returns nothing, has stored."""
        if function.returns or not function.owner:
            return []
        state = self._state_of(function)
        return [each for each in self.functions if each.returns and each.owner == function.owner
                and state & self._state_of(each)]

    def _state_of(self, method: Function) -> set[str]:
        return {name for each in self.depths([method]) if each.owner == method.owner
                for name in (*each.uses, *(f".{stored}" for stored in each.stores))
                if name[0] == "." and not self._named[name[1:]]}

    def at(self, file: str, line: int) -> Function | None:
        return next((each for each in self.functions
                     if each.file == file and each.first <= line <= each.last), None)

    def _callees(self, function: Function) -> list[Function]:
        callees = []
        for name in function.uses:
            found = _of_class(self._named[name.removeprefix(".")],
                              function.owner if name[0] == "." else "")
            callees += [each for each in found
                        if each.file == function.file and not each.owner] or found
        return callees


def _of_class(functions: list[Function], owner: str) -> list[Function]:
    """Prefer the methods of this class. If it has none, they may be inherited."""
    return [each for each in functions if owner and each.owner == owner] or functions
