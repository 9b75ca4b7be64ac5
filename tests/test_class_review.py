"""`slm review`: marking in a real browser, and what its server lets through."""
import io
import json
import zipfile

import pytest
from class_harness import HALF_RIGHT, RIGHT, WRONG, Desk, column
from harness import slm, wait_until
from review_harness import Review, fields_in, open_student, press, save

MARKUP = "</textarea></template><img src=x onerror=\"document.title='ran'\">"
RAISES = "def double(n):\n    if n < 0:\n        raise ValueError(n)\n    return n + n\n"
CODE = {"owl": RIGHT, "fox": HALF_RIGHT, "hare": "def double(n):\n    return abs(n + n)\n",
        "wren": RAISES, "newt": WRONG}
ESSAY = "# Title\n\nFirst thought.\n\n| Word | Count |\n|---|---|\n| a | 1 |\n"
ROSTER = ('Student,ID,SIS User ID,SIS Login ID,Section\nPoints Possible,,,,\n'
          + "".join(f'"Student, {who}",{number},,{who},One\n' for number, who in enumerate(CODE, 1))
          + '"Álvarez, José",9,,absent,One\n')


def download(desk, code=CODE, essay=ESSAY):
    return desk.download({f"student{who}_{number}_{len(content)}{number}_{name}": content
                          for number, (who, text) in enumerate(code.items(), 1)
                          for name, content in {"sums.py": text, "essay.md": essay}.items()})


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("review"))
    desk.grade(download(desk), "--part", "y", "--roster", desk.file("roster.csv", ROSTER))
    return desk


@pytest.fixture
def desk(graded, tmp_path):
    return graded.copy(tmp_path / "out")


@pytest.mark.slow
def test_a_class_is_marked_from_start_to_upload_across_a_kill(desk, visit):
    with Review(desk.out, desk.course) as review:
        page = visit(review.address)
        page.fill("#marker", "marker-a")
        assert page.locator(".group > summary > b").all_inner_texts() == ["2"]
        page.click(".group > summary")
        page.click("text=Comment on all 2")
        save(page, ".editor", "abs drops the sign", "-1")
        open_student(page, 1)
        page.click("[data-name='sums.py'] .line >> nth=1")
        save(page, ".editor", f"Name it. {MARKUP}", "-0.5")
        assert MARKUP in page.inner_text(".files .line:nth-child(2) + .comment")
        save(page, "#mark-y-essay", "Well argued", "5")
        review.process.kill()
    with Review(desk.out, desk.course) as review:
        page = visit(review.address)
        page.fill("#filter", "awaiting")
        open_student(page, 2)
        page.click("[data-name='essay.md'] .line >> nth=1")
        press(page, ".offers button:has-text('Name it')")
        for left in (3, 2, 1, 0):
            page.wait_for_selector(f"#place:has-text('{left} left')")
            save(page, "#mark-y-essay", "Fair", "3")
            page.keyboard.press("j")
        page.go_back()
        page.wait_for_selector("#nobody")
        page.click("#comments .comment:has-text('Name it') >> text=Edit")
        save(page, ".editor", f"Name this. {MARKUP}", "-2")
        assert page.locator("img").count() == 0
        upload = review.ask("upload.csv")[1]
    assert [line.split(",")[-1] for line in upload.splitlines()[2:]] == ["6", "8", "3", "13", "9"]
    assert column(desk.gradebook()) == {"1": "13", "2": "6", "3": "8", "4": "9", "5": "3", "9": "0"}
    assert "marker-a" in desk.page("history.csv") and "Name this." in desk.page("index.html")
    page = visit((desk.out / "reports/1.html").as_uri())
    assert page.inner_text(".comment").split("\n")[:2] == ["sums.py:2", "return 2 * n"]
    assert f"−2 Name this. {MARKUP}" in page.inner_text(".comment")
    with zipfile.ZipFile(desk.out / "feedback.zip") as archive:
        texts = [archive.read(name).decode() for name in archive.namelist()]
    assert [sum(word in text for text in texts) for word in ("-2: Name this", "-1: abs")] == [2, 2]


def test_a_kill_right_after_a_decision_is_confirmed_loses_nothing(desk):
    for number in range(3):
        with Review(desk.out, desk.course) as review:
            review.submit("1", "y", "decide", kind="points", points="-1", reason=f"Slip {number}")
            review.process.kill()
    with Review(desk.out, desk.course):
        wait_until(lambda: desk.gradebook()["1"]["total"] == "7")


def test_only_staff_see_what_hidden_checks_asked(desk, review):
    for text in (review.ask("panel?student=4")[1], desk.page("index.html")):
        assert "double(-7919)" in text and "ValueError: -7919" in text
    with zipfile.ZipFile(io.BytesIO((desk.out / "feedback.zip").read_bytes())) as archive:
        sent = [archive.read(name) for name in archive.namelist()]
    sent += [path.read_bytes() for path in (*desk.out.glob("reports/*"), *desk.out.glob("*.csv"))]
    assert len(sent) == 20 and not any(b"7919" in content for content in sent)


def test_only_the_printed_address_opens_it(desk, review):
    form = review.pane("1", "y") | {"action": "comment", "reason": "No", "points": "-1"}
    for path in ("/", "/upload.csv", "/%C3%A9/"):
        assert review.ask(path)[0] == 403
    assert review.ask("/wrong/decisions", form)[0] == 403
    assert review.ask("decisions", form, Origin="http://example.com")[0] == 403
    assert review.ask(Host="example.com")[0] == 403
    assert review.ask("decisions.jsonl")[0] == review.ask("essays/..%2Findex.html")[0] == 404
    for slip in ({"points": "nan"}, {"reason": " "}, {"file": "sums.py", "line": 99},
                 {"action": "decide", "kind": "mark", "criterion": "essay", "points": "6"},
                 {"action": "decide", "kind": "forgive"}, {"part": "z"},
                 {"action": "decide", "kind": "extend", "points": "soon"}, {"action": 1}):
        assert review.ask("decisions", form | slip)[0] == 400
    assert not (desk.out / "decisions.jsonl").exists()
    assert "has no grades" in slm("review", desk.folder / "nowhere").stderr


def test_two_tabs_never_overwrite_each_other(desk, review, visit):
    one, other = visit(review.address), visit(review.address)
    for page in (one, other):
        open_student(page, 1)
    save(one, "#mark-y-essay", "Good", "4")
    save(other, "#mark-y-essay", "Thin", "2", expecting="has just decided")
    assert "essay marked 4" in other.inner_text(".report")
    press(other, "#mark-y-essay .primary")
    assert other.inner_text("#view h2 .score") == "12 / 15"
    press(other, ".comment:has-text('Thin') >> text=Undo")
    assert other.inner_text("#view h2 .score") == "14 / 15"
    review.submit("1", "y", "comment", reason="Tidy", points="-1")
    comment, = json.loads(review.ask("comments")[1])
    form = {"action": "edit", "comment": comment["id"], "reason": "Tidier"}
    assert [review.ask("decisions", form)[0] for _ in range(2)] == [200, 409]


def test_each_decision_is_made_and_undone(review, visit):
    page = visit(review.address)
    open_student(page, 2)
    for kind, points, total in (("points", "-2", "4"), ("bonus", "20", "26"), ("set", "1", "1"),
                                ("extend", "3 days", "6"), ("excuse", "", "Excused"),
                                ("remove", "", "6")):
        page.click("text=Another decision")
        page.select_option("[name=kind]", value=kind)
        if points:
            page.fill("#decide-y [name=points]", points)
        page.fill("#decide-y [name=reason]", "Agreed")
        press(page, "#decide-y .primary")
        assert page.inner_text("#view h2 .score").split()[0] == total
        if kind == "remove":
            page.click("#close")
        press(page, "#removed >> text=Undo" if kind == "remove" else ".report >> text='Undo'")
    assert page.inner_text("tr[data-id='2'] .total") == "6"


def test_a_run_during_a_review_sends_comments_on_changed_work_back(desk, review):
    review.submit("1", "y", "decide", kind="mark", criterion="essay", points="5", reason="Good")
    review.submit("1", "y", "comment", reason="Why?", points="-1", file="sums.py", line=2)
    before = review.pane("1", "y")
    desk.grade(download(desk, {"owl": "# New.\n" + RIGHT}), "--part", "y")
    assert desk.gradebook()["1"]["status"] == "awaiting review"
    assert review.ask("decisions", before | {"action": "comment", "reason": "Late"})[0] == 409
    review.submit("1", "y", **fields_in(review.ask("panel?student=1")[1], action="keep")[0])
    wait_until(lambda: desk.gradebook()["1"]["status"] == "graded")
    assert [(each["place"], each["points"]) for each
            in desk.report("1")["parts"][0]["adjustments"]] == [("sums.py:3", -1)]


def test_work_that_came_while_its_student_was_removed_is_not_a_zero(desk, review):
    review.submit("1", "y", "decide", kind="remove", reason="Left")
    desk.grade(download(desk, {"owl": "# New.\n" + RIGHT}), "--part", "y")
    assert review.ask("decisions", *fields_in(review.ask()[1], action="undo"))[0] == 200
    assert "Not graded yet" in review.ask("gradebook.csv")[1]
    assert desk.gradebook()["1"]["total"] == ""


def test_markers_on_two_computers_merge_their_work(graded, desk, review, tmp_path):
    elsewhere = graded.copy(tmp_path / "elsewhere").out
    with Review(elsewhere, desk.course) as other:
        for each, who, points in ((review, "marker-a", "4"), (other, "marker-b", "3")):
            each.submit("1", "y", "comment", reason="Same", points="-1", who=who)
            each.submit("1", "y", "decide", kind="mark", criterion="essay", points=points,
                        reason="Read", who=who)
        other.submit("2", "y", "comment", reason="Same", points="-1")
    assert slm("class", "--out", desk.out, "--part", "y", "--adjust", elsewhere / "decisions.jsonl",
               "--course", desk.course).returncode == 0
    rows = desk.gradebook()
    assert (rows["1"]["total"], rows["2"]["total"]) == ("12", "5")
    assert "marker-a had essay marked 4" in rows["1"]["notes"]
    assert [each["students"] for each in json.loads(review.ask("comments")[1])] == [["1", "2"]]


def test_the_lists_lead_to_their_students(desk, visit):
    page = visit((desk.out / "index.html").as_uri())
    names = page.locator("#students tr:visible td:first-child")
    assert "leave out the 1 who" in " ".join(page.inner_text("#summary").split())
    page.fill("#filter", "jose alvarez")
    assert names.all_inner_texts() == ["Álvarez, José"]
    page.fill("#filter", "It doubles 21")
    assert names.all_inner_texts() == ["Student, newt"]
    page.click(".lessons >> text=It doubles below zero")
    assert names.count() == 3  # A fourth fails it too, for the bug that "It doubles 21" shows.
    open_student(page, 4)
    assert page.locator("#view form").count() == 0
    page.click(".files th >> nth=0")
    assert page.locator("#students [aria-sort=ascending]").inner_text() == "Student"
    page.press("[data-file] >> nth=0", "Enter")
    assert "raise ValueError" in page.inner_text(".marked")
