"""Charts that are hard to lay out, by name."""

import numpy as np

from reportgen.document.charts import (
    Axis,
    Band,
    Chart,
    Intervals,
    Line,
    Marks,
    Points,
    Rectangles,
    Regions,
    Rule,
)

LONG = "Concentration of dissolved organic carbon at the outlet, mg/L"
UNBROKEN = "W" * 60
CHINESE = "出水口溶解性有机碳的浓度与采样当日平均气温之间的关系"
THIN = Axis("", tuple(f"Tile {k}" for k in range(5)), (0.001, 0.003, 0.5, 0.997, 0.999), limits=(0, 1))
X, Y = np.random.default_rng(1).normal(size=(2, 400))


def scatter(x, y, x_axis=None, y_axis=None):
    return Chart(x_axis or Axis("x"), y_axis or Axis("y"), (Points(x, y),))


def groups(count, name="Group"):
    layers = [Points(X[k::count] + k % 7, Y[k::count] + k // 7, k, f"{name} {k}") for k in range(count)]
    return Chart(Axis("x"), Axis("y"), tuple(layers))


def bars(count, name):
    at = np.arange(count)
    bar = Rectangles(at - 0.4, at + 0.4, 0 * at, 1 + at, names=tuple(str(1000 * k) for k in at))
    return Chart(Axis("Level", tuple(f"{name} {k}" for k in at)), Axis("Rows", scale="integer"), (bar,))


def forest(count, name):
    at = np.arange(count)
    layers = (Rule(x=1), Intervals(at, 0.2 + at / 9, 3.0 + at, horizontal=True), Marks(1 + at / 3, at))
    names = Axis("", tuple(f"{name} {k}" for k in at), limits=(count - 0.5, -0.5))
    return Chart(Axis("Odds ratio", scale="log"), names, layers)


def territories():
    grid = np.linspace(-3, 3, 40)
    x, y = np.meshgrid(grid, grid)
    scores = np.array([x, y, -x - y, np.full_like(x, -99)])
    margins = np.array([scores[k] - np.delete(scores, k, axis=0).max(axis=0) for k in range(4)])
    centres = Marks([1.5, -0.5, -1], [0, 1.5, -1], names=("first", "second", "third"))
    return Chart(Axis("x"), Axis("y"), (Regions(grid, grid, margins), Points(X[:40], Y[:40]), centres))


CHARTS = {
    "long labels": Chart(Axis(LONG), Axis(LONG), (Points(X, Y, label=LONG), Rule(y=0, label=LONG[1:])), LONG),
    "unbroken labels": Chart(Axis(UNBROKEN), Axis(UNBROKEN), (Line(X[:3], Y[:3], label=UNBROKEN),), UNBROKEN),
    "chinese": Chart(Axis(CHINESE), Axis(CHINESE), (Points(X, Y, label=CHINESE),), CHINESE),
    "12 groups": groups(12),
    "12 long groups": groups(12, LONG),
    "50 groups": groups(50),
    "huge and tiny": scatter(1e300 * X, 1e-300 * Y),
    "offset": scatter(1e9 + X / 1000, 1e15 + 10 * Y),
    "millions": scatter(3e6 * X, 4e5 * Y),
    "constant": scatter([5, 5], [0, 0]),
    "one ulp": scatter([1, 1 + 2e-16], [1e-17, -2e-17]),
    "empty": Chart(
        Axis("x"), Axis("y"), (Points([], []), Line([], []), Band([], [], []), Intervals([], [], []))
    ),
    "no layers": Chart(Axis("x", scale="date"), Axis("y", scale="log"), ()),
    "not finite": Chart(
        Axis("x"),
        Axis("y", scale="log"),
        (Line([0, 1, 2, 3], [1, np.nan, 0, 9]), Points([1, np.inf], [2, 3]), Intervals([2], [1], [np.inf])),
    ),
    "endless bars": Chart(
        Axis("x"),
        Axis("y", scale="integer"),
        (Rectangles([0, 1], [1, np.inf], [1e150] * 2, [1e150, np.nan], names=("a", "b")),),
    ),
    "years": scatter(19000 + 2000 * X, Y / 9, Axis("Day", scale="date"), Axis("Share", scale="percent")),
    "days": scatter(19000 + 3 * X, 19000 + 90 * Y, Axis("Day", scale="date"), Axis("Day", scale="date")),
    "hours": scatter(19000 + X / 9, np.exp(30 * Y), Axis("Time", scale="date"), Axis("y", scale="log")),
    "far dates": scatter([-719_162, 2_932_896], [1, 2], Axis("Day", scale="date")),
    "3 long bars": bars(3, LONG),
    "12 long bars": bars(12, LONG),
    "30 long bars": bars(30, LONG),
    "500 bars": bars(500, "Level"),
    "30 long rows": forest(30, LONG),
    "thin tiles": Chart(THIN, THIN, ()),
    "200 rows": forest(200, "x"),
    "crowded names": Chart(
        Axis("x"),
        Axis("y"),
        (Points(X, Y), Points(X[:30], Y[:30], flagged=True, names=(LONG, *["row 123"] * 29))),
    ),
    "square": Chart(Axis(LONG), Axis(LONG), (Line([0, 1], [0, 1], label=LONG),), LONG, square=True),
    "territories": territories(),
}
