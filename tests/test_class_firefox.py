"""The pages in a stock Firefox, which Playwright cannot drive."""
import shutil

import pytest
from class_harness import TWO
from review_harness import Review

OFFLINE = {"network.dns.disabled": True, **dict.fromkeys([
    "app.update.auto", "app.normandy.enabled", "extensions.update.enabled",
    "datareporting.policy.dataSubmissionEnabled", "toolkit.telemetry.enabled",
    "network.captive-portal-service.enabled", "network.connectivity-service.enabled"], False)}


@pytest.fixture
def firefox(tmp_path):
    driver = pytest.importorskip("marionette_driver.marionette")
    if not (path := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs firefox")
    browser = driver.Marionette(bin=path, port=0, headless=True, prefs=OFFLINE,
                                gecko_log=str(tmp_path / "firefox.log"))
    try:
        browser.start_session({"timeouts": {"implicit": 20_000}})
        yield browser
    finally:
        browser.cleanup()


@pytest.mark.slow
def test_a_comment_is_made_and_shown(desk, firefox):
    def find(selector):
        return firefox.find_element("css selector", selector)

    desk.grade(desk.download(TWO))
    with Review(desk.out, desk.course) as review:
        firefox.navigate(review.address)
        find("button[data-student=student-b]").click()
        find(".line[data-line='2']").click()
        find(".editor textarea").send_keys("Mind abs")
        firefox.refresh()
        find(".editor [name=points]").send_keys("-1")
        find(".editor .primary").click()
        assert "Mind abs" in find(".files .comment").text
    firefox.navigate((desk.out / "index.html").as_uri())
    find("button[data-student=student-b]").click()
    assert find("#view h2 .score").text == "5 / 10"
    firefox.navigate((desk.out / "reports/student-b.html").as_uri())
    assert "−1 Mind abs" in find(".comment").text
