"""In Chromium: the music stays in view, and pages turn whatever else happens."""

import pytest
from playwright.sync_api import expect
from printed_kit import MINUET_PDF, planned
from rig import MINUET
from viewer_kit import piece_of, write_pdf, write_score

from follower.events import GoTo


def has(page, name, value):
    expect(page.locator("#paper")).to_have_attribute(f"data-{name}", value)


def cursor_at(daemon, page, bar):
    for _ in range(2):
        daemon.time += 0.5
        daemon.play(bar, 1.0)
        page.wait_for_timeout(30)
    expect(page.locator("#bar")).to_have_text(str(bar))
    return page.locator("#cursor").bounding_box()


def test_a_pdf_rolls_by_default_and_shows_both_ways_at_a_repeat(serve, stand):
    daemon = serve(planned(MINUET, MINUET_PDF))
    page = stand(daemon.viewer.url, {"width": 1366, "height": 680}, layout=None)
    has(page, "rows", "1,5,9")
    cursor_at(daemon, page, 5)
    has(page, "rows", "13,5,9")
    cursor_at(daemon, page, 9)
    before = cursor_at(daemon, page, 13)
    has(page, "rows", "13,17,1")
    assert page.locator("#cursor").bounding_box() == before
    page.mouse.click(683, 590)
    assert daemon.command() in [GoTo("@2"), GoTo("@3")]


def test_the_last_line_stays_where_it_was_after_a_turn(serve, stand):
    daemon = serve(planned(MINUET, MINUET_PDF))
    page = stand(daemon.viewer.url)
    has(page, "pictures", "1")
    before = cursor_at(daemon, page, 8)
    daemon.turn_to(2)
    has(page, "pictures", "2")
    assert page.locator("#cursor").bounding_box() == before
    assert cursor_at(daemon, page, 9)["y"] < before["y"]


def test_both_strips_find_room_in_a_low_window(serve, stand):
    daemon = serve(planned(MINUET, keep_breaks=True))
    page = stand(daemon.viewer.url, {"width": 1366, "height": 680})
    has(page, "pictures", "1")
    cursor_at(daemon, page, 15)
    has(page, "strips", "1,17")


def test_keys_work_in_the_menu_a_reload_keeps_the_page_and_messages_go(serve, stand):
    daemon = serve(planned(MINUET))
    page = stand(daemon.viewer.url, {"width": 820, "height": 600}, layout=None)
    page.clock.install()
    page.wait_for_selector("#paper[data-ahead]")
    first = page.get_attribute("#paper", "data-rows")
    page.click("#open-menu")
    page.keyboard.press("Space")
    expect(page.locator("#paper")).not_to_have_attribute("data-rows", first)
    turned = sorted(page.get_attribute("#paper", "data-rows").split(","))
    page.reload()
    page.wait_for_selector("#paper[data-ahead]")
    assert sorted(page.get_attribute("#paper", "data-rows").split(",")) == turned

    page.keyboard.press("m")
    page.fill("#goto-bar", "99")
    page.keyboard.press("Enter")
    expect(page.locator("#caption.notice")).to_contain_text("99")
    page.clock.run_for(11_000)
    expect(page.locator("#caption.notice")).to_have_count(0)


@pytest.mark.parametrize("layout", ["one", "rolling"])
def test_disconnected_every_page_turns_both_ways_after_rotating(serve, stand, tmp_path, layout):
    if layout == "one":
        names = list(map(str, range(1, 45)))
        piece = piece_of(write_score(tmp_path / "s.xml"), write_pdf(tmp_path / "s.pdf", 44), names=names)
    else:
        piece = planned(MINUET, MINUET_PDF)
    daemon = serve(piece)
    daemon.turn_to(3)
    page = stand(daemon.viewer.url, {"width": 300, "height": 400}, layout=layout)
    page.wait_for_selector("#paper[data-fetched]")
    daemon.output.close()
    daemon.viewer.close()
    expect(page.locator("#state")).to_have_text("Finished")
    page.set_viewport_size({"width": 400, "height": 300})
    for key, end in [("PageDown", piece.pages.pdf_count), ("PageUp", 1)]:
        for _ in range(piece.pages.pdf_count):
            page.keyboard.press(key)
        page.wait_for_function("(end) => paper.dataset.pictures.split(',').includes(`${end}`)", arg=end)
    expect(page.locator("#caption.notice")).to_have_count(0)
