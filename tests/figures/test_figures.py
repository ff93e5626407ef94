import re
import sys
import warnings
from datetime import date
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import matplotlib.style
import numpy as np
import polars as pl
import pytest
from awkward_charts import CHARTS, LONG, scatter
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import reportgen
from reportgen.document.charts import Axis, Chart, Line
from reportgen.figures import draw, draw_together
from reportgen.figures.drawing import Shape
from reportgen.figures.export import as_figure
from reportgen.figures.fonts import no_font_for
from reportgen.figures.layout import lay_out
from reportgen.figures.pictures import PANEL, SINGLE, SMALL_PANEL, WIDE, Picture
from reportgen.figures.scales import tick_values
from reportgen.figures.settings import own_settings
from reportgen.figures.style import look_of

pytestmark = pytest.mark.filterwarnings("error")
LARGEST = sys.float_info.max
SIZES = [
    (name, width)
    for name, chart in CHARTS.items()
    for width in (SMALL_PANEL, PANEL, WIDE)
    if name != "chinese" and not (width == SMALL_PANEL and (chart.x.categories or chart.y.categories))
]


def svg_of(chart, width=SINGLE):
    return draw([Picture(chart, width)], "svg")[0].decode()


def texts_of(chart, width=SINGLE):
    return [text.text for text in ElementTree.fromstring(svg_of(chart, width)).findall(".//{*}text")]


@pytest.mark.parametrize(("name", "width"), SIZES)
def test_no_label_is_cut_or_overlaps_another(name, width):
    """Measured by FreeType in a real font, which the layout does not consult."""
    with own_settings():
        figure = as_figure(lay_out(Picture(CHARTS[name], width)))
        figure.set_dpi(288)  # fine enough that hinting changes no width
        renderer = FigureCanvasAgg(figure).get_renderer()
        figure.draw_without_rendering()
        texts = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
        boxes = [Text.get_window_extent(text, renderer).padded(-1) for text in texts]
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


@pytest.mark.parametrize("name", CHARTS)
def test_every_chart_is_sound_svg(name):
    svg = ElementTree.fromstring(svg_of(CHARTS[name]))
    paths = [path.get("d", "") for path in svg.findall(".//{*}path")]
    assert paths
    assert all(re.fullmatch(r"[MLmlhz\d. -]*", path) for path in paths)


@pytest.mark.parametrize(
    ("name", "count"), [("30 long rows", 30), ("30 long bars", 30), ("12 long groups", 12)]
)
def test_long_names_are_all_written_out(name, count):
    written = " ".join(texts_of(CHARTS[name], WIDE)) + " "
    assert all(f"{LONG} {k} " in written for k in range(count))


def test_thin_tiles_keep_their_names():
    assert sorted(texts_of(CHARTS["thin tiles"])) == sorted(2 * CHARTS["thin tiles"].x.categories)


def test_every_point_is_drawn_where_its_ticks_say():
    svg = svg_of(scatter([0, 10, 10], [100, 150, 200]))
    ticks = {text.text: float(text.get("x")) for text in ElementTree.fromstring(svg).findall(".//{*}text")}
    dots = re.search(r'd="([^"]*)"[^>]*stroke-linecap="round', svg)[1]
    (x1, y1), (x2, y2), (x3, y3) = np.array(re.findall(r"M([\d.]+) ([\d.]+)", dots), dtype=float)
    digit = 0.556 * 8
    assert (x1, x2, x3) == pytest.approx((ticks["0"] + digit / 2, *[ticks["10"] + digit] * 2), abs=0.11)
    assert y1 - y2 == pytest.approx(y2 - y3, abs=0.21)
    assert y1 > y3


@pytest.mark.parametrize("far", [[LARGEST], [-LARGEST], [LARGEST, -LARGEST]])
def test_the_largest_float_is_a_point_like_any_other(far):
    values = [1, *far]
    dots = re.search(r'd="([^"]*)"[^>]*stroke-linecap="round', svg_of(scatter(values, values)))[1]
    assert len(set(re.findall(r"M[\d.]+ [\d.]+", dots))) == len(values)


def test_two_thousand_points_are_all_there_and_small():
    svg = svg_of(scatter(*np.random.default_rng(0).normal(size=(2, 2000))))
    assert sum(dots.count("M") for dots in re.findall(r'd="([^"]*)"[^>]*stroke-linecap="round', svg)) == 2000
    assert len(svg) < 60_000


def test_tick_labels_tell_the_truth_at_any_size_and_offset():
    random = np.random.default_rng(3)
    for _ in range(300):
        spread = 10 ** random.uniform(-40, 40)
        low = spread * random.choice([0, -0.5, 1, -1e3, 1e6, 1e10]) * random.uniform(0.5, 1)
        values, labels = tick_values(Axis("x"), low, low + spread, about=5)
        assert len(values) >= 2
        for value, label in zip(values, labels, strict=True):
            plain = label.replace(" × 10", "e").translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ","))
            assert float(plain) == pytest.approx(value, abs=1e-3 * spread, rel=0)
            assert len(label) < 26


def test_date_ticks():
    days = [(day - date(1970, 1, 1)).days for day in (date(2026, 1, 1), date(2026, 5, 1))]
    values, labels = tick_values(Axis("", scale="date"), *days, about=5)
    assert (values[:2], labels[:2]) == ([days[0], days[0] + 31], ["2026-01", "2026-02"])


def test_a_chart_is_the_same_whatever_was_drawn_before():
    pictures = [Picture(chart, PANEL) for chart in CHARTS.values()]
    assert draw(pictures, "svg") == draw(pictures[::-1], "svg")[::-1]


def test_text_needs_no_installed_font():
    assert "\U00013000 残差" in texts_of(scatter([0, 1], [0, 1], Axis("\U00013000 残差")))


def test_fifty_series_differ_and_twelve_differ_by_shape_alone():
    assert len({(look.colour, look.marker, look.hollow) for look in map(look_of, range(50))}) == 50
    assert len({look_of(series).marker for series in range(12)}) == 12


@pytest.mark.parametrize("style", ["classic", {"text.usetex": True, "markers.fillstyle": "left"}])
def test_the_callers_settings_neither_matter_nor_change(style):
    pictures = [Picture(chart, PANEL) for chart in CHARTS.values()]

    def files():
        return draw(pictures, "svg") + draw([Picture(CHARTS["12 groups"], PANEL)], "png")

    expected = files()
    with matplotlib.style.context(style):
        before = dict(dict.items(matplotlib.rcParams))
        assert files() == expected
        assert dict(dict.items(matplotlib.rcParams)) == before


def test_dates_do_not_follow_the_callers_epoch(monkeypatch):
    expected = [svg_of(CHARTS[name]) for name in ("days", "hours")]
    monkeypatch.setattr("matplotlib.dates._epoch", "0000-12-31T00:00:00")  # `set_epoch` cannot be undone
    assert [svg_of(CHARTS[name]) for name in ("days", "hours")] == expected


def test_an_axis_of_shares_is_labelled_to_its_end():
    assert "100%" in texts_of(scatter([0, 1], [0, 1], Axis("Share", limits=(0, 1), scale="percent")))


@pytest.mark.parametrize(
    ("text", "package"), [("残", "fonts-noto-cjk"), ("क", "fonts-noto-core"), ("🙂", "emoji")]
)
def test_a_missing_glyph_names_its_package(text, package):
    assert package in no_font_for(text).hint


def test_a_line_breaks_at_a_gap_and_is_cut_at_the_edge_without_bending():
    line = Line([0, 1, 2, 3, 1e9], [0, 1, np.nan, 3, 1e9])
    drawing = lay_out(Picture(Chart(Axis("x", limits=(0, 4)), Axis("y", limits=(0, 4)), (line,)), SINGLE))
    (shape,) = (item for item in drawing.items if isinstance(item, Shape) and item.is_clipped)
    lower, upper = drawing.plot.corners
    first, second = (4 * (outline - lower) / (upper - lower) for outline in shape.outlines)
    assert first == pytest.approx(np.array([(0, 0), (1, 1)]))
    assert second[:, 0] == pytest.approx(second[:, 1], abs=1e-3)
    assert second[0, 0] == pytest.approx(3)
    assert 4 < second[1, 0] < 5


def test_each_panel_of_a_file_is_clipped_to_its_own_plot():
    panels = [Picture(CHARTS["not finite"], width) for width in (PANEL, SINGLE)]
    svg = draw_together([panels], "svg").decode()
    ids = re.findall(r'<clipPath id="(.*?)"', svg)
    assert len(set(ids)) == 2
    assert ids == list(dict.fromkeys(re.findall(r"url\(#(.*?)\)", svg)))


def test_a_plot_claims_no_correlation_that_has_overflowed():
    rows = pl.DataFrame({"x": [1, 2, 3, 4, 5], "y": [LARGEST, 3, 5, 7, 1.0]})
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        page = reportgen.run("plot y ~ x", data=rows).render("html").decode()
    assert "The figure shows y against x in 5 rows." in page
    assert "negative correlation" not in page
