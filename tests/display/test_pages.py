import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import midimood
from midimood.display.pages import page
from tests.helpers import AWKWARD_NAMES


@pytest.fixture
def visit(tmp_path):
    """Open a page at phone width, and hold it to no errors, no requests and no sideways scroll."""
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        tab, faults = (
            playwright.chromium.launch(executable_path=chromium).new_page(
                viewport={"width": 375, "height": 700}
            ),
            [],
        )
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
        tab.on(
            "request", lambda request: request.url.startswith("file:") or faults.append(request.url)
        )

        def open_page(html):
            (tmp_path / "page.html").write_text(html, "utf-8")
            tab.goto((tmp_path / "page.html").as_uri())
            assert tab.evaluate("document.documentElement.scrollWidth") <= 375
            return tab

        yield open_page
        assert not faults


def test_a_song_plays_with_a_moving_cursor(visit, journey, tmp_path):
    tab = visit(midimood.report(shutil.copy(journey, tmp_path / f"{AWKWARD_NAMES[0]}.mid")))
    expect(tab.locator("h1")).to_contain_text(AWKWARD_NAMES[0])
    before = tab.evaluate("roll.toDataURL()")
    tab.click("#play")
    expect(tab.locator("#clock")).not_to_have_text("0:00", timeout=20_000)
    tab.click("#play")
    assert tab.evaluate("roll.toDataURL()") != before
    tab.click("#roll")
    expect(tab.locator("#clock")).to_contain_text("0:4")


def test_a_folder_with_awkward_names_and_a_failure(visit, tmp_path):
    (folder := tmp_path / "cues").mkdir()
    for name in AWKWARD_NAMES:
        shutil.copy(midimood.example("sad"), folder / f"{name}.mid")
    (folder / "broken.mid").write_bytes(b"")
    tab = visit(midimood.report(folder))
    expect(tab.locator("tbody tr")).to_have_count(6)
    expect(tab.locator("tbody")).to_contain_text(AWKWARD_NAMES[0])
    tab.check("#doubtful")
    expect(tab.locator("tbody tr")).to_contain_text(["the file is empty"])


def test_five_thousand_files_sort_and_filter(visit):
    rows = [
        [f"cues/{n}</script>.mid", ("sad", "calm")[n % 2], 1 - n / 7000, 0.1, -n / 5000, ""]
        for n in range(5000)
    ]
    tab = visit(page("library", name="cues", rows=rows))
    tab.click("th:has-text('sure')")
    expect(tab.locator("tbody td").first).to_have_text("4999</script>.mid")
    tab.select_option("#mood", "sad")
    tab.fill("#filter", "499")
    expect(tab.locator("#count")).to_have_text("5 of 5000 files.")
