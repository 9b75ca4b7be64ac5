"""In the browser, every mark counts as it is shown, and nothing that a marker typed is lost."""
import pytest
from class_harness import HALF_RIGHT, HEADER, RIGHT, WRONG, Desk, write
from review_harness import open_student, press, save

TWICE = "def double(n):\n    n = +n\n    n = +n\n    return 2 * n\n"
ESSAY = "First thought.\n\n```python\nif n:\n    print(n)\n```\n\n    indented code\n"
CODE = {"ade": TWICE, "fox": HALF_RIGHT, "hare": HALF_RIGHT + "# Mine.\n", "newt": WRONG}
FILES = {f"{who}/sums.py": code for who, code in CODE.items()} | {"ade/essay.md": ESSAY}
LINE = ".pane:visible [data-name='sums.py'] .line[data-line='{}']".format
REPORT = ".pane:visible .report"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("marking"))
    desk.grade(desk.download(FILES), "--part", "x", "--part", "y")
    return desk


@pytest.fixture
def desk(graded, tmp_path):
    return graded.copy(tmp_path / "out")


@pytest.fixture
def page(review, visit):
    return visit(review.address)


def open_part(page, name, part="x"):
    open_student(page, name)
    page.click(f"[data-tab={part}]")


def comment(page, line, reason, points):
    page.click(LINE(line))
    save(page, ".editor", reason, points)


def score(page):
    return page.inner_text(".pane:visible h3 .score").split()[0]


def scores(page):
    return page.locator("#students td:nth-child(3)").all_inner_texts()


def hand_in(desk, **code):
    desk.grade(desk.download({f"{who}/sums.py": text for who, text in code.items()}), "--part", "x")


def test_undoing_an_edit_reaches_those_who_got_the_comment_since(review, page):
    review.submit("ade", "x", "comment", reason="Untidy", points="-2")
    page.reload()
    page.click("#comments >> text=Edit")
    save(page, ".editor", "Untidy", "-5")
    review.submit("fox", "x", "comment", reason="Untidy", points="-5")
    press(page, "text=Undo the edit")
    assert scores(page) == ["8", "4", "6", "0"]
    press(page, "#toast >> text=Redo")
    assert scores(page) == ["5", "1", "6", "0"]


@pytest.mark.parametrize("new, places", [("# New.\n" + TWICE, ["sums.py:3", "sums.py:4"]),
                                         (RIGHT, ["sums.py, earlier work"] * 2)],
                         ids=["moved", "gone"])
def test_a_comment_on_two_like_lines_is_kept_on_both(desk, review, page, new, places):
    for line in (2, 3):
        review.submit("ade", "x", "comment", reason="Idle", points="-3", file="sums.py", line=line)
    hand_in(desk, ade=new)
    open_part(page, "ade")
    assert score(page) == "10"
    for _ in range(2):
        press(page, f"{REPORT} >> text=Keep >> nth=0")
    assert score(page) == "4"
    review.ask("gradebook.csv")
    assert [each["place"] for each in desk.report("ade")["parts"][0]["adjustments"]] == places


def test_what_a_later_decision_replaces_is_shown_as_not_counted(review, page):
    open_part(page, "ade")
    review.submit("ade", "x", "decide", kind="points", points="-4", reason="Copy", who="marker-b")
    page.click(f"{REPORT} >> text=Another decision")
    page.select_option("#decide-x select", "set")
    save(page, "#decide-x", "Agreed", "9", expecting="marker-b has just decided")
    press(page, "#decide-x .primary", expecting="No longer counted: -4 by marker-b")
    assert score(page) == "9" and "not counted" in page.inner_text(f"{REPORT} .void")
    assert "marker-b had -4 (Copy), which does not count" in review.ask("gradebook.csv")[1]
    page.click("[data-tab=y]")
    for points in "42":
        save(page, "#mark-y-essay", "Read", points)
    assert page.locator(f"{REPORT} .void .words").all_inner_texts() == ["essay marked 4 (Read)"]


def test_a_double_click_undoes_one_thing_which_can_be_redone(review, page):
    for points in ("-1", "-2"):
        review.submit("ade", "x", "decide", kind="points", points=points, reason="Slip")
    open_part(page, "ade")
    undo = page.locator(f"{REPORT} >> text='Undo'").first
    undo.scroll_into_view_if_needed()
    page.mouse.move(*(undo.bounding_box()[axis] + 5 for axis in "xy"))
    for count in (1, 2):  # The page is drawn anew between the two clicks.
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_selector("text=undone by")
    press(page, f"{REPORT} >> text=Redo")
    assert score(page) == "7"


def test_a_groups_comment_reaches_new_work_and_is_undone_for_the_group_alone(desk, review, page):
    def comment_on_all():
        page.click(".group[open] >> text=Comment on all 2")
        save(page, ".editor", "The sign", "-1")

    review.submit("ade", "x", "comment", reason="The sign", points="-1")
    page.click(".group > summary >> nth=0")
    comment_on_all()
    hand_in(desk, fox=HALF_RIGHT + "# Again.\n")
    comment_on_all()
    assert "already for: hare" in page.inner_text("#toast")
    assert scores(page) == ["9", "5", "5", "0"] and "2 of 2 have it" in page.inner_text(".group")
    press(page, "text=Undo for this group")
    assert scores(page) == ["9", "6", "6", "0"] and not page.locator(".commented").count()


def test_half_typed_text_outlives_all_but_cancel(page):
    def drafts():
        page.wait_for_selector(f"{LINE(2)} + .editor")
        return [page.input_value(f"{form} textarea") for form in ("#view .editor", "#mark-y-essay")]

    page.click(".group > summary >> nth=0")
    page.click(".group[open] >> text=Comment on all")
    page.fill("main .editor textarea", "For all")
    open_student(page, "ade")
    page.fill("#mark-y-essay textarea", "A mark")
    page.click(LINE(2))
    page.fill("#view .editor textarea", "A comment")
    page.keyboard.press("Escape")
    page.keyboard.press("Enter")
    assert drafts() == ["A comment", "A mark"]
    for leave in (lambda: page.click("#close"), page.go_back):
        with page.expect_response(page.url):
            leave()
        open_student(page, "ade")
        assert drafts() == ["A comment", "A mark"]
    page.reload()
    page.click(f"{REPORT} >> text=Another decision")
    save(page, "#decide-y", "Other", "-1")
    assert drafts() == ["A comment", "A mark"]
    assert page.input_value("#decide-y textarea") == ""
    assert page.input_value("main .editor textarea") == "For all"
    page.click("#view >> text=Cancel")
    page.reload()
    page.wait_for_selector("#mark-y-essay")
    assert not page.locator("#view .editor").count()


def test_code_keeps_its_indentation_and_the_keyboard_its_line(desk, review, page, visit):
    open_student(page, "ade")
    assert "    print(n)" in page.inner_text("[data-name='essay.md']")
    comment(page, 3, "Try:\n```\nif n:\n\treturn <b>n</b>\n```", "")
    page.keyboard.press("ArrowDown")
    assert page.inner_text(":focus").strip() == "return 2 * n"
    review.ask("gradebook.csv")
    for shown in (page, visit((desk.out / "reports/ade.html").as_uri())):
        assert shown.inner_text(".comment code.block") == "if n:\n    return <b>n</b>"


def test_excused_work_is_no_zero(desk, visit):
    desk.grade(desk.download(FILES), "--part", "x", "--part", "y", "--adjust", desk.file(
        "adjust.csv", HEADER + "ade,y,excuse,Ill\nfox,y,excuse,Ill\nhare,all,excuse,Ill\n"
                               "newt,all,excuse,Ill\n"))
    assert "hare: 6 -> excused" in desk.screen
    page = visit((desk.out / "index.html").as_uri())
    assert page.locator(".figures dd").all_inner_texts()[1:4] == ["20", "20", "1"]
    assert page.locator(".spread b").all_inner_texts() == [*[""] * 6, "1", "", "", "1"]
    open_student(page, "hare")
    assert page.locator("[data-tab] small").all_inner_texts() == ["excused"] * 2
    assert page.inner_text("#view h2 .score") == "Excused"
    assert "/ 0" not in desk.page("reports/hare.html")


BANK = RIGHT + "".join(f"\n\ndef {name}(n):\n    return n + {{}}\n"
                       for name in ("deposit", "withdraw", "close"))
CHECKS = "import pytest\nfrom sums import close, deposit, withdraw\n" + "".join(
    f'\n\n@pytest.mark.parametrize("n", range({cases}))\ndef test_{name}(n):\n'
    f'    """{title}"""\n    assert {name}(n) == n\n'
    for name, title, cases in (("deposit", "Money goes in", 5), ("withdraw", "Money comes out", 5),
                               ("close", "An account ends", 1)))


def test_each_bug_is_one_lesson_and_the_filter_finds_every_check(tmp_path, visit):
    desk = Desk(tmp_path)
    write(desk.course / "checks/y", {"public.py": CHECKS, "hidden.py": CHECKS})
    slips = {"ade": "100", "fox": "110", "hare": "110", "newt": "001", "owl": "000"}
    path = desk.download({f"{who}/sums.py": BANK.format(*slip) for who, slip in slips.items()}
                         | {f"{who}/essay.md": "Words." for who in slips})
    marks = desk.file("marks.csv", HEADER + "".join(f"{who},y.essay,5,Read\n" for who in slips))
    desk.grade(path, "--part", "x", "--part", "y", "--adjust", marks)
    page = visit((desk.out / "index.html").as_uri())
    assert page.locator(".lessons b").all_inner_texts() == ["3", "2", "1"]
    for query, names in {"Ade": ["ade"], "test_deposit": ["ade", "fox", "hare"],
                         "comes out 4": ["fox", "hare"], "ACCOUNT": ["newt"], "(": []}.items():
        page.fill("#filter", query)
        assert page.locator("#students tr:visible td:first-child").all_inner_texts() == names
    page.fill("#filter", "")
    open_student(page, "newt")
    assert page.inner_text("[aria-pressed=true]").startswith("Part y")
