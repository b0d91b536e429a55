import re
from dataclasses import replace

import pytest
from browser import browser, page_at  # noqa: F401

from masthead.report import page as pages
from masthead.report.files import write_report


@pytest.fixture
def opened(browser, tmp_path):  # noqa: F811
    return lambda inspection, *more, **options: page_at(
        browser, write_report(inspection, tmp_path, *more).as_uri(), offline=True, **options
    )


def rows(page, table):
    return [row.strip().split("\t") for row in page.locator(f"{table} tbody tr").all_inner_texts()]


def test_it_says_what_was_found_and_what_was_not_seen(opened, river, awkward):
    with opened(river) as page:
        assert page.evaluate("performance.getEntriesByType('resource').length") == 0
        assert page.text_content("h1") == awkward and page.locator("script, img[src=x]").count() == 1
        assert page.text_content("#finding-2").count(awkward) == 2
        assert page.evaluate("document.querySelector('article img').naturalWidth") > 0

        summary = page.inner_text("#summary")
        for said in ["Critical", "70%", "Aquaculture gear: The model", "cut short", "42 s", "S5, S6"]:
            assert said in summary
        assert page.locator("article:not(#closed *) .serial").all_text_contents() == list("12345")
        assert page.locator("#closed .serial").all_text_contents() == list("67")
        assert "Not known" in page.text_content("#finding-4")
        assert "Not rated" in page.inner_text("#stretch-5")
        assert rows(page, "#by-date")[1][1:] == ["1", "1", "0", "0", "1", "not checked", "0", "1", "4"]
        assert rows(page, "#by-stretch")[3][:2] == ["S6", "not checked"]
        assert rows(page, "#risk-table")[-1][:4] == ["Floating rubbish", "2", "4", "6"]


def test_the_chart_pans_zooms_and_leads_to_findings(opened, river):
    with opened(river) as page:
        chart, pin = page.locator(".live"), page.locator(".live .finding.critical .symbol")
        chart.scroll_into_view_if_needed()
        home, before = chart.get_attribute("viewBox"), pin.bounding_box()
        box = chart.bounding_box()
        x, y = box["x"] + 200, box["y"] + 200
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 60, y - 40, steps=2)
        page.mouse.up()
        assert pin.bounding_box() == pytest.approx(
            before | {"x": before["x"] + 60, "y": before["y"] - 40}, abs=1
        )

        page.mouse.wheel(0, -100)
        page.wait_for_selector(f".live:not([viewBox$='{home.split()[-1]}'])")
        assert pin.bounding_box()["width"] == pytest.approx(before["width"], abs=1)
        page.click("#fit")
        assert chart.get_attribute("viewBox") == home

        pin.click()
        page.click("#callout a")
        assert page.url.endswith("#finding-1")
        page.click("#finding-2 h4 a")
        assert page.text_content(".chosen text") == "2"
        _, _, width, _ = map(float, chart.get_attribute("viewBox").split())
        assert page.text_content(".live .scale").strip() == "50 m"
        assert page.locator(".live .scale path").bounding_box()["width"] == pytest.approx(
            50 * box["width"] / width, abs=8
        )


def test_it_prints_whole_on_a4_in_chinese(opened, river):
    with opened(river, "zh", viewport={"width": 695, "height": 1000}) as page:
        page.click("#finding-3 h4 a")
        page.evaluate(
            "addEventListener('beforeprint', () => printed = document.querySelector('.live').outerHTML)"
        )
        assert re.search(rb"/MediaBox \[0 0 59[45][.\d]* 84[12]", page.pdf(prefer_css_page_size=True))
        assert "finding critical" in page.evaluate("printed")  # which the zoom had left behind
        page.emulate_media(media="print")
        assert page.evaluate("document.documentElement.scrollWidth") <= 695
        assert set(page.locator(".sheet .finding:not(.mute) text").all_text_contents()) == set("123567")
        assert not re.search("[a-z]{4}", page.inner_text("#summary .tiles") + page.inner_text("#by-kind"))


def test_no_positions_and_no_findings_is_not_called_safe(nowhere):
    html = pages.page_html(nowhere)
    summary = html[html.index('id="summary"') : html.index('id="chart"')]
    assert "Not rated" in summary and "lacks a position" in summary and "Low" not in summary
    assert "There is no chart" in html


def test_a_level_from_part_of_the_water_may_be_worse(river):
    assert "It may be worse" in pages.page_html(replace(river, safety="medium", risk=6.0))


@pytest.mark.parametrize(("bound", "most", "kept"), [("MOST_PICTURES", 2, 2), ("MOST_PICTURE_BYTES", 10, 0)])
def test_it_says_when_pictures_are_left_out(river, monkeypatch, bound, most, kept):
    assert "left-out" not in pages.page_html(river)
    monkeypatch.setattr(pages, bound, most)
    html = pages.page_html(river)
    assert html.count("data:image/jpeg") == kept and f"the last {7 - kept} findings" in html
