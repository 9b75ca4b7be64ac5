"""`slm explore`: the command, its answers, and whom it answers."""
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from explorer_harness import TEXT, WORD_MAP, exploring
from harness import (FILES, ROOT, SOLUTION, append, copy_course, copy_solution, edit, slm,
                     wait_until_gone)

pytestmark = pytest.mark.xdist_group("explorer")
COUNTING, NGRAMS, TRIGRAMS, NETWORK = ("counting_model.py", "ngram.py", "trigram_story.py",
                                       "text_generator.py")


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    path = tmp_path_factory.mktemp("texts") / "fox.txt"
    path.write_text(TEXT)
    return path


@pytest.fixture(scope="module")
def running(text, tmp_path_factory):
    folder = copy_solution(tmp_path_factory.mktemp("work"))
    with exploring(folder, "--text", text, "--port", 0) as explorer:
        explorer.folder = folder
        yield explorer


@pytest.fixture
def explorer(running):
    """One explorer for most tests, put back as it was after each."""
    yield running
    copy_solution(running.folder)
    for added in running.state()["texts"][1:]:
        running.request("DELETE", f"/api/texts/{added['id']}")


@pytest.fixture(scope="module")
def counting(text):
    with exploring("--text", text, "--part", "c", "--part", "d", "--part", "e") as explorer:
        yield explorer


def test_counts_and_sentences_are_the_models(explorer):
    assert explorer.followers("the") == {"fox": 3, "owl": 1}
    assert explorer.followers("slept") == explorer.followers("unheard") == {}
    assert explorer.ask("growth") == [{"words": 11, "roads": 12}]
    assert explorer.sentence("owl") == "owl sang !"
    assert {explorer.sentence().split()[0] for _ in range(40)} == {"the", "a"}
    assert explorer.ask("suggest") == {"starting": True, "words": ["the", "a"]}
    assert explorer.ask("suggest", typed="H")["words"] == ["hid", "hare", "the"]


def test_a_rare_step_of_the_path_is_among_those_shown(explorer):
    explorer.add("many.txt", " ".join(f"the w{number} the w{number}" for number in range(50)))
    step = explorer.ask("view", path=["the", "owl"])["steps"][0]
    assert (step["total"], step["different"], len(step["followers"])) == (104, 52, 10)
    assert step["followers"][-1] == {"word": "owl", "count": 1, "chance": None}


def test_a_text_adds_to_the_model_and_can_be_taken_out(explorer):
    for _ in range(2):
        assert explorer.add("more.txt", "The mole dug") == {}
    assert explorer.followers("the") == {"fox": 3, "owl": 1, "mole": 1}
    assert explorer.followers("slept") == {}
    assert [size["words"] for size in explorer.ask("growth")] == [11, 13]
    explorer.request("DELETE", f"/api/texts/{explorer.state()['texts'][1]['id']}")
    assert explorer.followers("the") == {"fox": 3, "owl": 1}


@pytest.mark.parametrize("saved", [
    "\ufeffMole\r\ndug\r\n",
    "Licence\r\n*** START OF THE EBOOK OF\r\nMOLES ***\r\nMole dug\r\n*** END OF IT ***\r\nLicence",
    "***START OF 1***\nMole\nEnd of Project Gutenberg's 1\n***END OF 1***\nLicence\n"
    "***START OF 2***\ndug\n***END OF 2***\nLicence"], ids=["marked", "licensed", "joined"])
def test_a_byte_order_mark_and_a_licence_are_left_out(explorer, saved):
    explorer.add("book.txt", saved.encode())
    assert explorer.ask("growth")[1] == {"words": 13, "roads": 13}


@pytest.mark.parametrize("content, message", [
    ("café".encode("latin-1"), "bad.txt is not UTF-8"),
    ("fox".encode("utf-16"), "bad.txt is not UTF-8"),
    ("fox".encode("utf-16-le"), "bad.txt is not UTF-8"),
    (b" \n", "bad.txt is empty"),
    (b"a " * 4_000_000, "8 MB in all"),
    (b"a " * 4_000_001, "8 MB in all")], ids=range(6))
def test_a_text_that_cannot_be_used_is_refused(explorer, content, message):
    assert message in explorer.add("bad.txt", content)["problem"]
    assert len(explorer.state()["texts"]) == 1


@pytest.mark.parametrize("code, told", [
    ("raise NotImplementedError", "generate_sentence is not written yet."),
    ("1 / 0", "ZeroDivisionError"),
    ("input()", "waited for the keyboard"),
    ("while True: pass", "ran too long")])
def test_a_fault_in_one_method_names_its_line_and_spares_the_rest(explorer, code, told):
    path = explorer.folder / "small_language_model.py"
    append(path, f"class SmallLanguageModel(SmallLanguageModel):\n"
                 f"    def generate_sentence(self, node):\n        {code}")
    problem = explorer.ask("write")["problem"]
    assert told in problem
    assert problem.endswith(f"{path.name}:{len(path.read_text().splitlines())}: {code}")
    assert explorer.followers("the") == {"fox": 3, "owl": 1}


@pytest.mark.parametrize("code, told", [
    ("def oops(:", "SyntaxError"),
    ("import os; os._exit(0)", "ended the Python process"),
    ("SmallLanguageModel.get_word_nodes = lambda self: None", "get_word_nodes returned None"),
    ("SmallLanguageModel.train_on_file = lambda self, name: None", "found no words"),
    ("WordNode.get_next_count = lambda self, node: -1", "cannot be drawn")])
def test_broken_code_is_explained_and_mended_code_is_followed(explorer, code, told):
    before = explorer.state()["code"]
    append(explorer.folder / "small_language_model.py", code)
    assert explorer.state()["code"] != before
    assert told in explorer.ask("view")["problem"]
    copy_solution(explorer.folder)
    assert explorer.followers("the") == {"fox": 3, "owl": 1}


@pytest.mark.slow
@pytest.mark.parametrize("content, models", [("moon", [COUNTING, TRIGRAMS]),
                                             ("1 2 3 !", [TRIGRAMS])])
def test_a_text_that_is_too_short_is_not_blamed_on_the_code(tmp_path, content, models):
    (tmp_path / "short.txt").write_text(content)
    with exploring("--part=c", "--part=e", "--text", tmp_path / "short.txt") as explorer:
        for model in models:
            assert "needs a text of at least 3 words" in explorer.ask("write", model, 2)["problem"]


@pytest.mark.parametrize("content, word, follower", [("3 1 4 1 4", "1", "4"),
                                                     ("狐狸跑了。狐狸跑了。", "狐狸跑了", "。")])
def test_a_text_of_numbers_or_of_chinese_is_learned(explorer, content, word, follower):
    given = explorer.state()["texts"][0]["id"]
    explorer.add("fox.txt", content.encode())
    try:
        assert explorer.followers(word) == {follower: 2}
    finally:
        explorer.request("PUT", f"/api/texts/{given}")
    assert [text["id"] for text in explorer.state()["texts"]] == [given]


def test_an_edited_text_replaces_its_earlier_draft(explorer):
    explorer.add("mine.txt", b"The mole dug.")
    explorer.add("mine.txt", b"The mole dug. It slept.")
    assert explorer.followers("mole") == {"dug": 1}
    assert explorer.followers("it") == {"slept": 1}


def test_an_apostrophe_is_the_kind_that_the_word_has_in_the_texts(explorer):
    explorer.add("curly.txt", "Alice’s cat".encode())
    explorer.add("straight.txt", b"It's late")
    for typed, tokens in [("Alice's", ["alice", "’", "s"]), ("it’s", ["it", "'", "s"])]:
        assert explorer.ask("suggest", typed=typed)["tokens"] == tokens


@pytest.mark.parametrize("fault, told", [
    ("tokens.extnd(line)", "AttributeError"),
    pytest.param("while True: pass", "ran too long", marks=pytest.mark.slow)])
def test_a_bare_except_hides_no_line(explorer, fault, told):
    path = explorer.folder / "tokenizer.py"
    edit(path, "except (OSError, UnicodeDecodeError):", "except:")
    edit(path, "tokens.extend(Tokenizer.get_tokens_from_line(line))", fault)
    problem = explorer.ask("view")["problem"]
    assert told in problem and problem.endswith(f"tokenizer.py:37: {fault}")


@pytest.mark.slow
def test_a_sentence_from_the_middle_of_another_takes_only_roads_of_the_text(text):
    with exploring("--part=d", "--text", text) as explorer:
        for size, start in [(1, "owl"), (2, "the owl"), (2, "<s> <s> the owl"), (2, "<s> a"),
                            (2, "owl sang"), (1, "<s>"), (2, "")]:
            path = explorer.ask("write", NGRAMS, size, path=start.split())["path"]
            assert path[:len(start.split())] == start.split()
            steps = explorer.ask("view", NGRAMS, size, path=path)["steps"]
            for step, word in zip(steps[size - 1:], path[size:]):
                assert {each["word"]: each["count"] for each in step["followers"]}[word] > 0


def test_a_missing_file_and_the_starter(explorer):
    (explorer.folder / "word_node.py").unlink()
    assert "There is no word_node.py" in explorer.ask("view")["problem"]
    for name in FILES:
        shutil.copy(ROOT / "starter" / name, explorer.folder)
    assert explorer.ask("view")["kind"] == "stub"


@pytest.mark.parametrize("style", sorted(os.listdir(ROOT / "tests/right_styles")))
def test_right_code_in_any_style_gives_the_same_map(explorer, style):
    shutil.copytree(ROOT / "tests/right_styles" / style, explorer.folder, dirs_exist_ok=True)
    assert explorer.followers("the") == {"fox": 3, "owl": 1}
    assert explorer.sentence("owl") == "owl sang !"


@pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")
def test_the_code_runs_confined(explorer, tmp_path):
    append(explorer.folder / "tokenizer.py", f"open({str(tmp_path / 'mark')!r}, 'w')")
    assert "Permission denied" in explorer.ask("view")["problem"]
    assert not (tmp_path / "mark").exists()


@pytest.mark.parametrize("headers", [
    {"Host": "elsewhere.test"}, {"Host": "localhost.elsewhere.test"}, {"Origin": "null"},
    {"Origin": "http://elsewhere.test"}, {"Origin": "http://127.0.0.1:1"},
    {"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}])
def test_other_sites_get_no_answer(explorer, headers):
    for method, route in [("GET", "/"), ("GET", "/api/state"), ("POST", "/api/texts")]:
        assert explorer.request(method, route, "Mole", headers).status == 403
    assert len(explorer.state()["texts"]) == 1


def test_it_listens_on_this_machine_only_and_sets_a_policy(explorer):
    assert {each.laddr.ip for each in psutil.Process(explorer.process.pid).net_connections()
            if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    policy = explorer.request("GET", "/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy


@pytest.mark.parametrize("question", [
    "", "{}", '{"model": "ngram.py", "size": 1}', '{"model": "small_language_model.py", "size": 2}',
    '{"model": "small_language_model.py", "size": 1, "at": -1}'])
def test_a_senseless_question_is_refused(explorer, question):
    assert explorer.request("POST", "/api/view", question).status == 400


def test_wrong_use_gets_a_plain_message(explorer, tmp_path):
    (tmp_path / "old.txt").write_bytes("café".encode("latin-1"))
    for args, told in [(["--port", explorer.port], f"Port {explorer.port} is in use"),
                       (["--text", tmp_path / "old.txt"], "old.txt is not UTF-8"),
                       (["--text", tmp_path / "absent.txt"], "Cannot read"),
                       ([tmp_path / "absent"], "There is no folder"),
                       (["--part", "a"], "no model to explore"),
                       (["--model", tmp_path / "old.txt"], "--model needs")]:
        run = slm("explore", *args, timeout=60)
        assert (run.returncode, run.stdout) == (2, "")
        assert told in run.stderr


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_it_opens_on_the_story_and_ctrl_c_leaves_nothing_running():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with exploring("--port", port) as explorer:
        assert explorer.port == port
        assert [text["name"] for text in explorer.state()["texts"]] == ["story.txt"]
        assert "moon" in explorer.followers("the")
        children = psutil.Process(explorer.process.pid).children(recursive=True)
        explorer.process.send_signal(signal.SIGINT)
        assert explorer.process.wait() == 0
    assert children
    wait_until_gone(children)


def test_only_the_models_of_the_parts_that_are_on_are_offered(explorer, counting):
    assert [model["part"] for model in explorer.state()["models"]] == ["b"]
    assert {model["part"]: model["sizes"] for model in counting.state()["models"]} == {
        "c": [1, 2], "d": [1, 2, 3], "e": [2]}


@pytest.mark.parametrize("model, words, followers", [
    (COUNTING, "ran", {"the": 2}), (COUNTING, "the fox", {"ran": 2, "hid": 1}),
    (NGRAMS, "ran", {"</s>": 2}), (NGRAMS, "<s> the", {"fox": 3, "owl": 1}),
    (NGRAMS, "<s> the fox", {"ran": 2, "hid": 1}), (TRIGRAMS, "the fox", {"ran": 2, "hid": 1})])
def test_each_model_counts_after_its_context(counting, model, words, followers):
    assert counting.followers(words, model) == followers


@pytest.mark.parametrize("model, words, sentence", [
    (COUNTING, "owl", "owl sang a hare slept"), (COUNTING, "the owl", "the owl sang a hare slept"),
    (NGRAMS, "owl", "owl sang"), (NGRAMS, "<s> a", "a hare slept"),
    (NGRAMS, "<s> the owl", "the owl sang")])
def test_each_model_writes_on_from_a_context(counting, model, words, sentence):
    assert counting.sentence(words, model, len(words.split())) == sentence


def test_a_chosen_start_leaves_the_counts_as_they_were(counting):
    counting.sentence("owl", NGRAMS)
    assert {counting.sentence("", NGRAMS).split()[0] for _ in range(120)} == {"the", "a"}


def test_one_word_is_lengthened_to_its_commonest_context(counting):
    assert counting.ask("view", NGRAMS, 3, path=["ran"])["path"] == ["the", "fox", "ran"]


def test_the_longest_copied_run_is_found(counting):
    source = " the fox ran . the fox hid . the fox ran . the owl sang . a hare slept "
    for _ in range(20):
        written = counting.ask("write", TRIGRAMS, 2)
        words, (start, end) = written["path"], written["copied"]
        copies = [words[i:j] for j in range(len(words) + 1) for i in range(j)
                  if f" {' '.join(words[i:j])} " in source]
        assert words[start:end] == max(copies, key=len)


def test_a_notebook_runs_as_its_definitions_and_a_fault_names_its_cell(text, tmp_path):
    def save(*cells):
        (tmp_path / "counting_model.ipynb").write_text(json.dumps(
            {"cells": [{"cell_type": "code", "source": cell} for cell in cells]}))

    save("%matplotlib inline", "book = open('mine.txt')", (SOLUTION / COUNTING).read_text("utf-8"))
    with exploring(tmp_path, "--part", "c", "--text", text) as explorer:
        assert explorer.followers("the", COUNTING) == {"fox": 3, "owl": 1}
        save("%matplotlib inline", "def clean(text):\n    return 1 / 0")
        problem = explorer.ask("view", COUNTING)["problem"]
        assert problem.endswith("counting_model.ipynb, cell 2, line 2: return 1 / 0")


@pytest.fixture(scope="module")
def every_model(tmp_path_factory):
    folder = shutil.copytree(SOLUTION, tmp_path_factory.mktemp("all") / "work")
    with exploring(folder, *(f"--part={part_id}" for part_id in "bcdef")) as explorer:
        explorer.folder = folder
        yield explorer


@pytest.mark.parametrize("model, size, code, told", [
    (WORD_MAP, 1, "WordNode.get_all_next_nodes = lambda self: ['fox']",
     "get_all_next_nodes returned ['fox']"),
    (WORD_MAP, 1, "SmallLanguageModel.get_word_nodes = lambda self: {'a': 'a'}",
     "get_word_nodes returned {'a': 'a'}"),
    (WORD_MAP, 1, "WordNode.get_next_nodes = lambda self: {'a'}", "get_next_nodes returned {'a'}"),
    (COUNTING, 1, "build_table = lambda words: {'the': 'moon'}",
     "build_table returned {'the': 'moon'}"),
    (COUNTING, 1, "build_table = lambda words: {'the': list('moon')}",
     "build_table returned {'the': ['m', 'o', 'o', 'n']}"),
    (COUNTING, 2, "build_pair_table = lambda words: {'of the': ['moon']}",
     "build_pair_table returned {'of the': ['moon']}"),
    (COUNTING, 1, "clean = lambda text: [['a']]", "clean returned [['a']]"),
    (NGRAMS, 1, "normalize = lambda text: ['the', 'moon']", "normalize returned ['the', 'moon']"),
    (NGRAMS, 1, "count_ngrams = lambda sentences, n: {'ab': 1}", "2) returned {'ab': 1}"),
    (TRIGRAMS, 2, "TrigramModel.probability = lambda *args: '1'", "probability returned '1'"),
    (NETWORK, 1, "TextGenerator.next_word_chances = lambda *args: [1.0]",
     "next_word_chances returned [1.0]")])
def test_the_wrong_kind_of_value_is_named_with_its_function(every_model, model, size, code, told):
    append(Path(shutil.copy(SOLUTION / model, every_model.folder)), code)
    assert f"{told}, but should return " in every_model.ask("view", model, size)["problem"]


@pytest.mark.slow
def test_a_network_that_hangs_is_waited_for_once(tmp_path, monkeypatch):
    course = copy_course(tmp_path)
    monkeypatch.setenv("SLM_COURSE", str(course))
    # It hangs at one temperature, so a second try at another would give an answer.
    edit(course / "solution" / NETWORK, "        if temperature < 0:",
         "        while temperature == 2:\n            pass\n        if temperature < 0:")
    with exploring("--part", "f") as explorer:
        for size, temperature in ((1, 2), (1, 1), (2, 1)):
            answer = explorer.ask("view", NETWORK, size, temperature=temperature)
            assert "ran too long" in answer["problem"]
        append(course / "solution" / NETWORK, "# Saved again.")
        assert explorer.ask("view", NETWORK)["steps"]


def test_a_network_is_trained_and_temperature_sharpens_it():
    with exploring("--part", "f") as explorer:
        cold, mild, hot = (explorer.followers("for the", NETWORK, "chance", temperature=degrees)
                           for degrees in (0, 1, 2))
        assert list(cold) == list(mild) == list(hot)
        best = max(cold, key=lambda word: cold[word] or 0)
        assert cold[best] == 1 > mild[best] > hot[best] > 0
        assert explorer.followers("for the", NETWORK)["moon"] > 0
        assert explorer.sentence("for the", NETWORK, temperature=0).startswith(f"for the {best}")


def test_a_saved_network_gives_its_own_chances(text, tmp_path):
    saved = tmp_path / "model.npz"
    expected = subprocess.check_output([sys.executable, "-B", "-c", f"""if True:
        from model_manager import ModelManager, NeuralNetwork, TextCorpus
        from text_generator import TextGenerator
        parts = NeuralNetwork(3, 2, 4, [5]), TextCorpus(["<unk>", "fox", "mole"])
        ModelManager.save({str(saved)!r}, *parts)
        print(*TextGenerator(*parts).next_word_chances(["the"], 0.5))"""], cwd=SOLUTION)
    _, fox, mole = map(float, expected.split())
    args = "--part", "b", "--part", "f", "--text", text, "--model", saved
    with exploring(*args) as explorer:
        assert explorer.state()["first"] == NETWORK
        chances = explorer.followers("the", NETWORK, "chance", temperature=0.5)
        assert chances == pytest.approx({"fox": fox, "mole": mole, "owl": None, "<unk>": 0})
    saved.write_bytes(saved.read_bytes()[:100])
    with exploring(*args) as explorer:
        assert "damaged" in explorer.ask("view", NETWORK)["problem"]


def test_answers_stay_small_on_six_books(work):
    books = [Path(os.environ.get("SLM_BOOKS", ""), f"{name}.txt")
             for name in ("alice", "bartleby", "casebook", "sawyer", "sherlock", "wild")]
    if not all(book.is_file() for book in books):
        pytest.skip("SLM_BOOKS does not hold these books")
    edit(work / "word_node.py", "self._counts.get(node, 0)\n", "self._followers.count(node)\n")
    with exploring(work, *(f"--text={book}" for book in books)) as explorer:
        assert explorer.ask("growth")[-1]["words"] > 15_000
        assert next(iter(explorer.followers("sherlock"))) == "holmes"
        assert explorer.ask("suggest", typed="trademark")["words"] == []  # From the licence.
        assert len(str(explorer.ask("view", path=["of", "the"] * 250, at=250))) < 30_000
