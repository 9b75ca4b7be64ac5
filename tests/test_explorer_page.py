"""The explorer's page, in a real browser."""
from contextlib import ExitStack
from itertools import combinations

import pytest

from explorer_harness import TEXT, exploring
from harness import edit

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)
pytestmark = [pytest.mark.xdist_group("explorer_page"), pytest.mark.slow]
PATH = "#map .word:is(.lit, .here)"


@pytest.fixture
def visit(browser, tmp_path):
    """Opens the page, and fails the test if a script fails or a request leaves the explorer."""
    faults = []
    with ExitStack() as cleanup:
        def open_page(*args, text=TEXT):
            (tmp_path / "fox.txt").write_text(text or "", "utf-8")
            args += ("--text", tmp_path / "fox.txt") if text else ()
            explorer = cleanup.enter_context(exploring(*args, books=tmp_path))
            page = cleanup.enter_context(browser.new_page())
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", lambda note: "Policy" in note.text and faults.append(note.text))
            page.on("request", lambda request: request.url.startswith(explorer.address)
                    or faults.append(request.url))
            page.goto(explorer.address)
            page.explorer = explorer
            return settled(page)

        yield open_page
    assert faults == []


def settled(page):
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")
    return page


def find(page, typed):
    page.get_by_label("Find a word").fill(typed)
    page.keyboard.press("Enter")
    settled(page)


def test_search_bars_walking_and_writing(visit):
    page = visit()
    find(page, "Fo")
    expect(page.locator("#bars button")).to_have_text(["ran2 · 67%", "hid1 · 33%"])
    ran, hid = (bar.bounding_box()["width"] for bar in page.locator("#bars .bar").all())
    assert ran == pytest.approx(2 * hid, abs=1)
    widths = {road.text_content(): float(road.get_attribute("stroke-width"))
              for road in page.locator(".road").all()}
    assert widths["fox → ran: 2 times"] > widths["fox → hid: 1 time"] == widths["hid → .: 1 time"]

    page.locator("#map").get_by_role("button", name="hid").click()
    expect(page.locator(PATH)).to_have_text(["fox", "hid"])
    expect(page.locator("#followers-title")).to_have_text("After hid")

    find(page, "owl")
    page.get_by_role("button", name="Write from here").click()
    expect(page.locator("#sentences li")).to_have_text(["owl sang !"])
    expect(page.locator(PATH)).to_have_text(["owl", "sang", "!"])
    expect(page.locator(".road.lit")).to_have_count(2)

    find(page, "zebra")
    expect(page.locator("#suggestions-title")).to_have_text("No such word in your texts")


def test_a_double_click_walks_one_step(visit):
    page = visit()
    find(page, "owl")
    bar = page.locator("#bars button").bounding_box()
    page.mouse.move(bar["x"] + 20, bar["y"] + 5)
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        settled(page)
    expect(page.locator(PATH)).to_have_text(["owl", "sang"])


@pytest.mark.parametrize("fault, told", [
    ("raise NotImplementedError", "get_starting_words is not written yet"),
    ("return self.starts", "AttributeError"), ("while True: pass", "ran too long")])
def test_a_fault_in_the_starting_words_stays_in_view_and_spares_the_rest(visit, work, fault, told):
    edit(work / "small_language_model.py", "return self._starting_words", fault)
    page = visit(work)
    page.locator("#write-any").click()
    find(settled(page), "owl")
    page.get_by_role("button", name="Write from here").click()
    expect(page.locator(PATH)).to_have_text(["owl", "sang", "!"])
    expect(page.locator("#problem")).to_be_visible()
    expect(page.locator("#problem")).to_contain_text(told)
    edit(work / "small_language_model.py", fault, "return self._starting_words")
    expect(page.locator("#problem")).to_be_hidden()


def test_the_keyboard_alone_will_do(visit):
    page = visit()
    for key in ["/", *"owl", "Enter", "Tab", "Tab", "ArrowRight", "Enter", "ArrowRight", "Enter"]:
        settled(page).keyboard.press(key)
    expect(page.locator(PATH)).to_have_text(["owl", "sang", "!"])
    expect(page.locator("#map .here")).to_be_focused()
    for key in ["ArrowLeft", "Enter", "Tab", "Enter"]:
        settled(page).keyboard.press(key)
    expect(page.locator("#sentences li")).to_have_text(["sang !"])


def test_words_on_the_map_never_overlap(visit):
    page = visit(text=None)
    for button in ["#map .ahead", "#map .side", "#write-any", "#write-any"]:
        page.locator(button).last.click()
        boxes = settled(page).locator("#map .word").evaluate_all(
            "words => words.map(word => word.getBoundingClientRect().toJSON())")
        assert boxes and not any(a["left"] < b["right"] and b["left"] < a["right"]
                                 and a["top"] < b["bottom"] and b["top"] < a["bottom"]
                                 for a, b in combinations(boxes, 2))


def test_files_and_books_are_added_and_removed(visit, tmp_path):
    (tmp_path / "jungle.txt").write_text("The tiger roared.")
    page = visit()
    page.locator("#files").set_input_files([
        {"name": "old.txt", "mimeType": "text/plain", "buffer": "café".encode("latin-1")},
        {"name": "mole.txt", "mimeType": "text/plain", "buffer": b"The mole dug."}])
    expect(page.locator("#text-problem")).to_contain_text("old.txt is not UTF-8")
    expect(page.locator("#words")).to_have_text("13")
    page.get_by_label("Course book").select_option(label="The Jungle Book")
    page.get_by_role("button", name="Add book").click()
    expect(page.locator("#texts li").last).to_have_text("The Jungle Book×+2 words, +3 roads")
    expect(page.locator("#bars .name")).to_have_text(["fox", "owl", "mole", "tiger"])

    page.get_by_label("Course book").select_option(label="Bleak House")
    page.get_by_role("button", name="Add book").click()
    expect(page.locator("#text-problem")).to_contain_text("Could not download Bleak House")
    for name in ("fox.txt", "mole.txt", "The Jungle Book"):
        settled(page).get_by_label(f"Remove {name}").click()
    expect(page.locator("#problem")).to_contain_text("Add a text")
    page.locator("#files").set_input_files(tmp_path / "fox.txt")
    expect(page.locator("#bars .name")).to_have_text(["fox", "owl"])


def test_the_page_follows_edits_and_notices_the_end(visit, work):
    page = visit(work)
    edit(work / "word_node.py", "self._followers.append(node)", "self._folowers.append('<b>')")
    expect(page.locator("#problem pre")).to_contain_text("self._folowers.append('<b>')")
    expect(page.locator("#map .word")).to_have_count(0)
    edit(work / "word_node.py", "self._folowers.append('<b>')", "self._followers.append(node)")
    expect(page.locator("#problem")).to_be_hidden()
    expect(page.locator("#bars .name")).to_have_text(["fox", "owl"])
    page.explorer.process.terminate()
    expect(page.locator("#problem")).to_contain_text("The explorer has stopped")


def test_markup_in_a_text_stays_text(visit):
    page = visit("--part", "c", text="fox <img/src=x> &amp; \u202eowl")
    page.locator("#files").set_input_files(
        {"name": "<img src=x>.txt", "mimeType": "text/plain", "buffer": b"mole dug"})
    expect(page.locator("#texts .name")).to_have_text(["fox.txt", "<img src=x>.txt"])
    find(page, "fox")
    page.get_by_role("button", name="Write from here").click()
    expect(page.locator(PATH)).to_have_text(["fox", "<img/src=x>", "&amp", r"\u{202e}owl"])
    expect(page.locator("#sentences")).to_contain_text("fox <img/src=x> &amp")
    expect(page.locator("main img")).to_have_count(0)


def test_longer_context_moves_to_a_model_that_has_it(visit):
    page = visit("--part", "b", "--part", "d")
    find(page, "sang")
    page.get_by_role("radio", name="3").check(force=True)
    expect(page.get_by_role("radio", name="d: N-grams")).to_be_checked()
    expect(page.locator("#followers-title")).to_have_text("After the owl sang")
    page.get_by_role("button", name="Write from here").click()
    expect(page.locator("#sentences mark")).to_have_text("the owl sang")
    expect(page.locator("#sentences")).to_contain_text("3 of 3 words in a row are copied")


def test_the_slider_moves_the_networks_bars_and_not_the_counted_ones(visit):
    page = visit("--part", "f", text=None)
    counted = page.locator("#bars .value.counted").all_inner_texts()
    certain = page.locator("#bars .value.network", has_text="100%")
    assert (len(counted), certain.count()) == (10, 0)
    page.get_by_label("Temperature").first.press("Home")
    expect(certain).to_have_count(1)
    expect(page.locator("#bars .value.counted")).to_have_text(counted)


def choose(page, name):
    page.get_by_role("radio", name=name, exact=True).check(force=True)
    return settled(page)


def test_the_phrase_outlasts_every_switch_and_a_reload(visit):
    page = visit("--part", "b", "--part", "d", text="The owl hid. The fox hid under the moon.")
    page.locator("#files").set_input_files(
        {"name": "mole.txt", "mimeType": "text/plain", "buffer": b"The mole dug."})
    find(page, "under the")
    for step in (lambda: choose(page, "d: N-grams"), lambda: choose(page, "2"), page.reload,
                 page.get_by_label("Remove mole.txt").click):
        step()
        expect(settled(page).locator(PATH)).to_have_text(["under", "the"])
    expect(page.get_by_role("radio", name="2")).to_be_checked()
    expect(page.locator("#bars .name")).to_have_text(["moon"])
    expect(page.locator(".road.lit")).to_have_text(
        ["under → the: the context that the path starts from"])
    expect(choose(page, "3").locator(PATH)).to_have_text(["hid", "under", "the"])
    expect(choose(page, "b: Word map").locator(PATH)).to_have_text(["under", "the"])


def test_a_search_is_split_as_each_model_does(visit):
    page = visit("--part", "b", "--part", "c", text="I don’t want a turnip, but the moon? Yes.")
    for typed, by_b, by_c in [("don't", ["don", "’", "t"], ["don’t"]),
                              ("Moon?", ["moon", "?"], ["moon"]),
                              ("turnip, but", ["turnip", ",", "but"], ["turnip", "but"])]:
        find(choose(page, "b: Word map"), typed)
        expect(page.locator(PATH)).to_have_text(by_b)
        expect(choose(page, "c: Counting table").locator(PATH)).to_have_text(by_c)


def test_a_double_click_removes_one_text_and_the_story_can_come_back(visit):
    page = visit(text=None)
    page.locator("#files").set_input_files(
        {"name": "mole.txt", "mimeType": "text/plain", "buffer": b"The mole dug."})
    expect(page.locator("#texts .quiet")).to_have_count(2)
    settled(page).get_by_label("Remove story.txt").click()
    expect(page.locator("#texts .name")).to_have_text(["mole.txt"])
    settled(page).get_by_label("Remove mole.txt").dispatch_event("click", {"detail": 2})
    page.get_by_role("button", name="Add story.txt back").click()
    expect(page.locator("#texts .name")).to_have_text(["mole.txt", "story.txt"])
    expect(page.locator("#removed")).to_be_hidden()


@pytest.mark.parametrize("length", [45, 95])
def test_a_long_sentence_is_drawn_whole_or_says_that_it_goes_on(visit, length):
    words = ["".join(letters) for letters in combinations("abcdefghijklmno", 2)][:length]
    page = visit("--part", "d", text=" ".join(words))
    page.get_by_role("button", name="Write from a random start").click()
    expect(page.locator(PATH)).to_have_text(["<s>", *words][:80])
    if length > 80:
        page.get_by_role("button", name="16 more words").click()
        expect(page.locator(PATH)).to_have_text(words[-80:])
        expect(page.locator("#map .word").filter(has_text="more words")).to_have_count(1)


def test_a_network_that_hangs_holds_up_no_other_model(visit):
    page = visit("--part", "b", "--part", "f")
    held = []
    page.route("**/api/view", lambda route: held.append(route)
               if route.request.post_data_json["model"] == "text_generator.py"
               else route.continue_())
    with page.expect_request("**/api/view"):
        page.get_by_role("radio", name="f: Neural network").check(force=True)
    find(choose(page, "b: Word map"), "owl")
    expect(page.locator("#bars .name")).to_have_text(["sang"])
    with page.expect_response("**/api/view"):
        held[0].fulfill(status=422, json={"problem": "It ran too long.", "kind": "code"})
    find(page, "hare")
    expect(page.locator("#bars .name")).to_have_text(["slept"])
    expect(page.locator("#problem")).to_be_hidden()


def test_a_dead_end_keeps_the_focus(visit):
    page = visit()
    find(page, "hare")
    page.locator("#bars button").press("Enter")
    expect(page.locator("#map .here")).to_have_text("slept")
    expect(page.locator("#map .here")).to_be_focused()


def test_a_short_text_is_not_the_codes_fault(visit):
    page = visit("--part", "f")
    expect(page.locator("#problem h2")).to_have_text("Nothing to show")
    expect(page.locator("#problem pre")).to_contain_text("Add a longer text")


def test_a_failed_book_and_the_servers_end_are_brought_into_sight(visit):
    page = visit()
    page.set_viewport_size({"width": 700, "height": 400})
    page.get_by_role("button", name="Add book").evaluate("button => button.click()")
    expect(page.locator("#text-problem")).to_contain_text("Could not download")
    expect(page.locator("#text-problem")).to_be_in_viewport(ratio=1)
    page.explorer.process.terminate()
    expect(page.locator("#problem")).to_be_in_viewport()
    expect(page.locator("#status")).to_have_text("Stopped")
