"""The class page and the feedback pages, in a real browser."""
import random

import pytest
from class_harness import HALF_RIGHT, RIGHT, WRONG, Desk

MARKUP = "</pre></template><img src=x onerror=\"document.title='ran'\">"


def own_code(seed, name="value"):
    """Return a function whose shape depends on the seed alone."""
    chance = random.Random(seed)
    return f"\n\ndef extra_{seed}({name}):\n" + "".join(
        f"    {name} = {name} {chance.choice('+-*%')} {chance.randrange(99)}\n" for _ in range(30))


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("pages"))
    given, common = own_code(100), own_code(101)
    (desk.course / "starter/sums.py").write_text(WRONG + given)
    code = {
        "owl": RIGHT + common + own_code(1),
        "fox": HALF_RIGHT + "\n\n# All my own work." + own_code(1, "renamed")[1:] + common,
        "hare": HALF_RIGHT + given + own_code(2), "wren": WRONG + given + own_code(3),
        "mole": RIGHT + common, "toad": HALF_RIGHT + common,
        "newt": f"def double(n):\n    raise ValueError('''{MARKUP}''' + str(n))\n"}
    roster = "name,id\n" + "".join(f"{who},{who}\n" for who in code if who != "newt")
    desk.grade(desk.download({f"{who}/sums.py": text for who, text in code.items()}), "--roster",
               desk.file("roster.csv", f"{roster}newt{MARKUP},newt\n"))
    return desk


@pytest.fixture
def page(browser, graded):
    page, errors, requests = browser.new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto((graded.out / "index.html").as_uri())
    yield page
    assert not errors
    assert all(url.endswith(".html") for url in requests)
    page.close()


def test_the_summary_shows_the_spread_and_what_to_teach_again(page):
    assert page.locator(".spread b").all_inner_texts() == ["2", *[""] * 5, "3", "", "", "2"]
    assert [text.split() for text in page.locator(".lessons li").all_inner_texts()] == [
        "x It doubles below zero 3".split(), "x It doubles 21 2".split()]


def test_the_table_sorts_by_number_and_filters(page):
    totals = page.locator("td.total:visible")
    page.get_by_role("button", name="Total").click()
    assert totals.all_inner_texts() == ["0", "0", "6", "6", "6", "10", "10"]
    page.get_by_role("button", name="Total").click()
    assert totals.all_inner_texts()[:3] == ["10", "10", "6"]
    page.get_by_role("searchbox").fill("HARE")
    assert totals.all_inner_texts() == ["6"]


def test_a_report_opens_beside_the_code_and_markup_stays_text(page, graded):
    page.locator("button[data-student=newt]").click()
    report, files = page.locator("#view .report"), page.locator("#view .files")
    assert MARKUP in report.inner_text() and MARKUP in files.inner_text()
    assert report.bounding_box()["x"] < files.bounding_box()["x"]
    report.locator("[data-file]").first.click()
    assert "raise ValueError" in page.locator(".marked").inner_text()
    assert page.locator("img").count() == 0
    page.goto((graded.out / "reports/newt.html").as_uri())
    assert MARKUP in page.inner_text("main") and page.locator("img").count() == 0


def test_a_disguised_copy_is_paired_but_not_the_starter_or_what_many_wrote(page):
    pairs = page.locator("#pairs button")
    assert pairs.all_inner_texts() == ["fox and owl"]
    pairs.click()
    for side, name in enumerate(["renamed", "value"]):
        marked = page.locator("#view .files").nth(side).locator(".marked").all_inner_texts()
        assert sum(name in line for line in marked) in range(28, 38)


def test_feedback_holds_nothing_hidden_and_nobody_else(graded):
    for name in ("newt.html", "newt.json", "fox.html", "fox.json"):
        text = graded.page(f"reports/{name}")
        assert "It doubles below zero" in text and "Mind the sign." in text
        assert "7919" not in text and "owl" not in text
