"""Saving charts and printing pages, in Chromium."""

from xml.etree import ElementTree

from browsing import ready, serving
from made import run, store
from PIL import Image

NAME = "<b>m</b> & $x$"
DATASETS = [f"subject{number:02}" for number in range(30)]
# Of what would be printed: its text, and the text that lies outside the paper or its own chart.
PRINTED = """() => {
  const shown = [...document.querySelectorAll("th, td, svg text")].filter((each) => each.checkVisibility());
  const isCut = (each) => {
    const box = each.getBoundingClientRect(), chart = each.closest("svg")?.getBoundingClientRect();
    return box.left < -1 || box.right > innerWidth + 1 || (chart && box.bottom > chart.bottom + 1);
  };
  return [shown, shown.filter(isCut)].map((found) => found.map((each) => each.textContent));
}"""


def saved(tab, kind):
    with tab.expect_download() as download:
        tab.get_by_role("button", name=kind).click()
    assert download.value.suggested_filename == f"each-runs-accuracy.{kind.lower()}"
    return download.value.path()


def test_a_dark_page_saves_its_chart_on_white_and_prints_whole(db, tab):
    marks = {NAME: [1, 1, 0], "plain": [1, 0, 0]}
    store(db, *(run(m, marks[m], dataset=name, benchmark=f"{NAME}\x01") for m in marks for name in DATASETS))
    tab.emulate_media(color_scheme="dark")
    with serving(db.path) as address:
        ready(tab, f"{address}/?average=micro")
        texts = ElementTree.parse(saved(tab, "SVG")).findall(".//{*}text")
        written = {"".join(text.itertext()): text.attrib for text in texts}
        assert list(written)[:2] == [
            "Each run's accuracy",
            f"{NAME}\ufffd · zero-shot · open · the mean of questions",
        ]
        assert "fill: rgb(28, 33, 40)" in written[NAME]["style"]
        picture = Image.open(saved(tab, "PNG"))
        assert picture.width == 2560 and picture.getpixel((0, 0))[:3] == (255, 255, 255)
        assert picture.crop((0, 0, 800, 110)).convert("L").getextrema()[0] < 50  # the title

        tab.evaluate("dispatchEvent(new Event('beforeprint'))")
        tab.emulate_media(media="print")
        tab.set_viewport_size({"width": 703, "height": 1000})  # A4 within its margins
        printed, cut = tab.evaluate(PRINTED)
        assert cut == []
        assert [text for text in printed if text in DATASETS] == DATASETS
        assert {NAME, "95% interval"} <= set(printed)
        tab.evaluate("dispatchEvent(new Event('afterprint'))")
        assert not tab.locator(".printed, .unprinted").count()
