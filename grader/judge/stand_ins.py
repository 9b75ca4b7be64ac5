"""What a check finds in the place of things that must act in the sandbox, and not in the judge."""
import io
import random
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from grader.link.ends import Named
from grader.link.judge_end import JudgeLink
from grader.link.values import is_plain


@contextmanager
def in_place(link: JudgeLink, prefix: str) -> Iterator[None]:
    """The paths of the checks' files begin with `prefix`."""
    with ExitStack() as stack, warnings.catch_warnings(), \
            redirect_stdout(_Sink()), redirect_stderr(_Sink()):
        warnings.simplefilter("ignore")
        for module in filter(None, (random, sys.modules.get("numpy.random"))):
            stack.callback(setattr, module, "seed", module.seed)
            setattr(module, "seed", _on_both_sides(link, prefix, module))
        yield


def builtins_for(link: JudgeLink) -> dict[str, Any]:
    def hash_in_sandbox(value: Any) -> int:
        """Each process hashes text in its own way, so `hash(node) == hash("cat")` must ask one."""
        return int(link.quietly("builtins:hash", value)) if is_plain(type(value)) else hash(value)

    return {"hash": hash_in_sandbox}


class _Sink(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def _on_both_sides(link: JudgeLink, prefix: str, module: Any) -> Callable[..., None]:
    seed = module.seed

    def seed_both(*args: Any, **options: Any) -> None:
        seed(*args, **options)
        if sys._getframe(1).f_code.co_filename.startswith(prefix):
            link.request("call", Named(f"{module.__name__}:seed"), tuple(options), *args,
                         *options.values())
    return seed_both
