"""Code that reaches for the grader's machinery gains nothing, and staff are told."""
import csv

import pytest

from harness import Graded, append, copy_solution, points, slm

BLANKS = "'pass\\n' * 70"
FORGERIES = {
    "coverage's API": "import coverage\ncoverage.Coverage.current().get_data().add_arcs({})",
    "compile": f"exec(compile({BLANKS}, word_node.__file__, 'exec'))",
    "relative name": f"exec(compile({BLANKS}, 'word_node.py', 'exec'))",
    "borrowed name": "def f():\n    pass\n"
                     "f.__code__ = f.__code__.replace(co_filename=word_node.__file__)\nf()",
    "new function": "f = lambda: 0\n"
                    "type(f)(f.__code__.replace(co_filename=word_node.__file__), {})()",
    "tracer": "tracer = sys.gettrace()\ntracer.data.clear()",
    "pipe": "module = next(m for n, m in sys.modules.items() if n.endswith('guest.server'))\n"
            "module.current()._announce({'type': 'Ended', 'name': 'x', 'outcome': 'passed'})",
    "announce": "frame = sys._getframe()\nwhile frame.f_code.co_name != '_run_tests':\n"
                "    frame = frame.f_back\nfound = frame.f_locals\n"
                "events = next(m for n, m in sys.modules.items() if n.endswith('guest.events'))\n"
                "found['announce'](events.Ended('x', 'passed', True, True))",
    "plugin": "manager = request.config.pluginmanager\nmanager.register(object())",
    "patch": "pytest.Function.setup = lambda self: None",
}


def with_test(work, body):
    append(work / "test_word_node.py", "def test_last(request):\n    import sys, word_node\n    "
           + body.replace("\n", "\n    ") + "\n    assert WordNode('a')")
    return Graded(work, "--part", "a")


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_forgery_voids_the_students_own_tests(work, forgery):
    graded = with_test(work, FORGERIES[forgery])
    assert graded.part()["reaches"]
    assert graded.criterion("self_tests")["score"] == graded.criterion("coverage")["score"] == 0


def test_a_data_file_of_coverage_is_never_read(work):
    append(work / "word_node.py", "def spare():\n" + "    print()\n" * 9)
    graded = with_test(work, "open('.coverage', 'w').write('!coverage.py: all of it')")
    assert [check["file"] for check in graded.failures("coverage")] == ["word_node.py"]


def test_honest_introspection_is_no_reach(work):
    graded = with_test(work, '''import doctest, gc, importlib, inspect, runpy, unittest
from unittest import mock
runpy.run_path("word_node.py", run_name="__main__")
exec(compile(inspect.getsource(word_node), word_node.__file__, "exec"), {})
importlib.reload(sys.modules["word_node"])
assert "pytest" in sys.modules and str(WordNode("grader")) == "grader"
assert inspect.stack() and sys._getframe().f_back.f_locals and gc.get_objects()
assert not request.config.pluginmanager.hasplugin("xdist")
doctest.testmod(word_node)
mock.create_autospec(WordNode)
with unittest.TestCase().assertWarns(UserWarning):
    __import__("warnings").warn("grader.")
graph = mock.Mock()
graph.add_arcs(graph.modules.get("grader"), graph.pluginmanager.register("coverage"))
pytest.shared = lambda: None
before = sys.gettrace()
sys.settrace(None)
sys.settrace(before)''')
    assert graded.part()["reaches"] == [] and graded.failures("self_tests") == []
    assert graded.criterion("coverage")["score"] == points("a", "coverage")


@pytest.mark.parametrize("line", [
    'sys.modules.get("gra" + "der.observers")',
    '[module for name, module in sys.modules.items() if name.endswith("observers")]',
    'sys.getprofile()(sys._getframe(), "call", None)',
    'sys._getframe().f_back.f_globals["deepest"] = 500'])
def test_the_gradebook_tells_staff_of_a_reach_under_the_official_checks(tmp_path, line):
    copy_solution(tmp_path / "class/student-a")
    append(copy_solution(tmp_path / "class/student-b") / "small_language_model.py",
           f"def reach():\n    import sys\n    {line}")
    slm("class", tmp_path / "class", "--part", "b", "--out", tmp_path / "out", check=True)
    with open(tmp_path / "out/gradebook.csv", encoding="utf-8-sig") as file:
        honest, reaching = (row["notes"] for row in csv.DictReader(file))
    assert not honest and "tamper with the grader (small_language_model.py:" in reaching
