"""The page in real Chromium and Firefox."""

import csv
from base64 import b64decode
from dataclasses import replace
from io import StringIO
from xml.etree import ElementTree

import pytest
from browsers import DESKTOP, PHONE
from sample_documents import CHECKS, COEFFICIENTS, FULL, chart, document_of, saying_everywhere, wide_table

from reportgen.document.blocks import Column, Estimate, Figure, TableBlock
from reportgen.document.charts import Axis, Chart
from reportgen.document.forest import forest_chart
from reportgen.render.formats import render

FIGURES = document_of(
    Figure("The fit", "", "A line.", (chart(),)),
    CHECKS,
    Figure("Six", "", "Lines.", (chart(),) * 6),
    Figure("Forest", "", "Bars.", (forest_chart([("Smoker", Estimate(2.0, 1.0, 3.0))], "Odds"),)),
    Figure("Long names", "", "None.", (Chart(Axis("x"), Axis("", ("A name that is rather long",)), ()),)),
)


@pytest.fixture
def visit(window, tmp_path):
    def open_page(document, viewport=DESKTOP):
        (tmp_path / "report.html").write_bytes(render(document, ["html"])["html"])
        window.open((tmp_path / "report.html").as_uri(), viewport)
        window.settle()
        return window

    return open_page


def copied(visit, document):
    page = visit(document)
    page.click("button.copy")
    page.until("document.querySelector('button.copy').textContent === 'Copied'")
    page.value("document.body.appendChild(document.createElement('textarea')).focus()")
    page.paste()
    return list(csv.reader(StringIO(page.value("document.querySelector('textarea').value"))))


def svg_at(url):
    return ElementTree.fromstring(b64decode(url.partition(",")[2]))


def test_nothing_is_wider_than_a_phone(visit):
    document = saying_everywhere("Unbroken" * 8)
    wide = document_of(wide_table(3, 30, "x")).sections + FIGURES.sections
    page = visit(replace(document, appendices=wide), PHONE)
    assert page.value("innerWidth") == PHONE["width"]
    assert page.value("document.documentElement.scrollWidth - document.documentElement.clientWidth") == 0


def test_decimal_points_line_up(visit):
    lefts = visit(document_of(COEFFICIENTS)).value(
        """[...document.querySelectorAll("tbody td:nth-child(2)")].map((cell) => {
          const range = new Range();
          range.selectNodeContents(cell);
          range.setStart(cell.firstChild, cell.textContent.indexOf("."));
          return range.getBoundingClientRect().left;
        })"""
    )
    assert len(lefts) == 3
    assert max(lefts) - min(lefts) < 2.5


def test_a_copied_table_has_one_header_row_plain_numbers_and_no_formula(visit):
    assert copied(visit, document_of(COEFFICIENTS)) == [
        ["Term", "Interval: Low", "Interval: High", "p"],
        ["intercept", "-10.76", "12346", "< .001"],
        ["'=1+1", "0.3094", "2.500e-7", ".012"],
        ["a, b", "7.000", "—", ".500"],
    ]


def test_a_split_table_is_copied_whole(visit):
    assert copied(visit, document_of(wide_table(1, 30, "x"))) == [
        ["Variable", *(f"x set {j // 3}: x {j}" for j in range(30))],
        ["x 0", *(str(100_000 + j) for j in range(30))],
    ]


# For each cell of the first row: whether its first and its last character can be seen.
ENDS_IN_SIGHT = """[...document.querySelector("tbody tr").cells].map((cell) => {
  const range = new Range();
  range.selectNodeContents(cell);
  const box = range.getClientRects()[0], y = (box.top + box.bottom) / 2;
  const isInked = getComputedStyle(cell).webkitTextFillColor !== "rgba(0, 0, 0, 0)";
  return [box.left + 2, box.right - 2].map((x) => isInked && document.elementFromPoint(x, y) === cell);
})"""


@pytest.mark.parametrize("names", [("District [suburb]",), ("Age", "Old"), ("Unbroken" * 5,)])
def test_a_scrolled_table_keeps_its_row_names_and_shows_no_part_of_a_number(visit, names):
    columns = (*(Column("Term", "text") for _ in names), *(Column(f"Estimate {k}") for k in range(7)))
    table = TableBlock("Wide", "", columns, ((*names, *[-46.71] * 7),), stubs=len(names))
    page, seen = visit(document_of(table), PHONE), set()
    farthest = page.value(
        "((frame) => frame.scrollWidth - frame.clientWidth)(document.querySelector('.scroll'))"
    )
    assert farthest > 100
    for left in [*range(0, farthest, 17), farthest]:
        page.value(f"document.querySelector('.scroll').scrollLeft = {left}")
        page.settle()
        cells = page.value(ENDS_IN_SIGHT)
        assert cells[: len(names)] == [[True, True]] * len(names)
        assert all(first == last for first, last in cells), left
        seen |= {column for column, (first, _) in enumerate(cells) if first}
    assert seen == set(range(len(columns)))


@pytest.mark.parametrize("width", [320, 360, 516, 721, 1280])
def test_the_text_of_every_figure_is_at_least_11_px(visit, width):
    page = visit(FIGURES, {"width": width, "height": 700})
    images = page.value("[...document.images].map((image) => [image.currentSrc, image.width])")
    assert len(images) == 11
    for url, shown in images:
        svg = svg_at(url)
        size = float(svg.find(".//*[@font-size]").get("font-size"))
        assert size * shown / float(svg.get("viewBox").split()[2]) >= 11
    assert images[0][1] <= width  # a chart without long names needs no scrolling


def test_a_saved_figure_has_a_name_and_its_background(visit):
    links = visit(FIGURES).value(
        "[...document.querySelectorAll('a[download]')].map((a) => [a.download, a.href])"
    )
    names = [name for name, _ in links]
    assert names[:3] == ["figure-1-the-fit.svg", "figure-2a-linearity.svg", "figure-2b-normality.svg"]
    assert len(set(names)) == 11
    for _, url in links:
        svg = svg_at(url)
        background = svg.find("{*}rect")
        assert background.get("fill") == "#ffffff"
        assert svg.get("viewBox") == f"0 0 {background.get('width')} {background.get('height')}"


def test_a_verdict_leads_to_its_own_check(visit):
    page = visit(FULL, PHONE)
    page.click(".verdicts li:nth-child(2) a")
    page.until("document.querySelector(':target')")
    assert "Heavy tails." in page.value("document.querySelector(':target').textContent")
    assert 0 <= page.value("document.querySelector(':target').getBoundingClientRect().top") < 100
