"""Numbers and dates: a histogram of one, or a scatter plot of two, joined if they are a series in time."""

import numpy as np

from reportgen.analyses.plot.prepare import MOST_SERIES, Problem, X, Y
from reportgen.analyses.plot.result import Drawing
from reportgen.analyses.shared.summaries.group_chart import on_one_scale, panel_titles
from reportgen.analyses.shared.summaries.histograms import Histogram
from reportgen.analyses.shared.summaries.measure import GROUP, Measure, by_group
from reportgen.analyses.shared.summaries.plotted import Plotted, plotted_rows
from reportgen.analyses.shared.summaries.summary import (
    correlation_sentence,
    groups_sentence,
    summarise,
    summary_sentence,
)
from reportgen.analyses.shared.wording import axis_of
from reportgen.arrays import Integers
from reportgen.data.dataset import Kind
from reportgen.document.charts import Chart, Layer, Line, Points
from reportgen.document.numbers import count
from reportgen.document.translation import _, sentences
from reportgen.stats.correlation import correlation_matrix, infer_correlation
from reportgen.stats.scatter import Scatter, column_lengths

_MOST_MARKED = 120  # points; on a longer series they would hide the line


def draw_histogram(problem: Problem) -> Drawing:
    variable, measure = problem.variables[X], by_group(problem.selection, X)
    histogram, summaries = Histogram.of(measure), summarise(measure, problem.alpha, problem.private)
    guide = sentences(_("Each bar counts rows."), histogram.omission(variable))
    if problem.by:
        panels = [
            histogram.chart(variable, group, title) for group, title in enumerate(panel_titles(problem.by))
        ]
        charts = on_one_scale(panels, y=(0, histogram.counts[:, 1:-1].max()))
        means = groups_sentence(variable, problem.by, summaries, problem.alpha)
        return Drawing("histogram", charts, guide, sentences(means))
    summary = summary_sentence(variable, summaries[0], problem.alpha)
    if problem.private:
        guide = _("Each bar counts the rows in a class of values; classes can differ in width.")
        return Drawing("histogram", (histogram.private_chart(variable),), guide, summary)
    return Drawing("histogram", (histogram.chart(variable),), guide, summary)


def draw_scatter(problem: Problem) -> Drawing:
    x, y, by = problem.variables[X], problem.variables[Y], problem.by
    plotted = plotted_rows(problem.selection.table, [X, Y], [GROUP] if by else []).apart(X, Y)
    plotted = plotted.naming(plotted.far_from_cloud(X, Y), problem.selection.dataset)
    groups = _points_by_group(plotted, len(by.levels) if by else 1)
    one_per_date = all(len(np.unique(plotted[X][own])) == len(own) for own in groups)
    joined = x.kind is Kind.DATE and one_per_date and plotted.can_be_counted

    def layers(group: int, series: int, label: str | None) -> list[Layer]:
        own = groups[group]
        line = Line(plotted[X][own], plotted[Y][own], series, label)
        points = Points(
            line.x, line.y, series, label, names=plotted.labels(own), counted=plotted.can_be_counted
        )
        if not joined:
            return [points]
        return [line, points] if len(points.x) <= _MOST_MARKED else [line]

    titles = panel_titles(by) if by else [None]
    if len(groups) <= MOST_SERIES:
        together = tuple(layer for group, title in enumerate(titles) for layer in layers(group, group, title))
        charts: tuple[Chart, ...] = (Chart(axis_of(x), axis_of(y), together),)
    else:
        panels = [
            Chart(axis_of(x), axis_of(y), tuple(layers(group, 0, None)), title)
            for group, title in enumerate(titles)
        ]
        charts = on_one_scale(panels, *((plotted[key].min(), plotted[key].max()) for key in (X, Y)))
    guide = sentences(
        _("A line joins the rows in order of date.") if joined else _("Each point is a row."), plotted.note()
    )
    return Drawing(
        "timeline" if joined else "scatter", charts, guide, relation_sentence(problem), plotted.shown
    )


def relation_sentence(problem: Problem) -> str:
    """Rows in time are seldom independent, so a correlation or an interval would claim too much."""
    x, y = problem.variables[X], problem.variables[Y]
    table, n = problem.selection.table, problem.selection.usage.n
    if Kind.DATE in (x.kind, y.kind):
        summaries = {key: summarise(Measure(table, key), problem.alpha, problem.private)[0] for key in (X, Y)}
        return sentences(*(summary_sentence(problem.variables[key], summaries[key], None) for key in (X, Y)))
    scatter = table.total(lambda batch: Scatter.of(batch.matrix([X, Y]), batch.counts))
    lengths = column_lengths(scatter.r)
    if n < 4 or not (lengths.all() and np.isfinite(lengths).all()):
        return _("The figure shows {y} against {x} in {n} rows.").format(y=y.label, x=x.label, n=count(n))
    correlation = infer_correlation(float(correlation_matrix(scatter.r)[0, 1]), n, problem.alpha)
    pooled = (
        _("This takes all the groups of {group} together.").format(group=problem.by.label)
        if problem.by
        else None
    )
    caution = _("r measures only a straight line; the figure shows whether one fits.")
    untested = _("Its interval and p take the rows to be unrelated, which a plot does not check.")
    found = correlation_sentence(y.label, x.label, correlation, problem.alpha)
    return sentences(found, pooled, caution, untested)


def _points_by_group(plotted: Plotted, groups: int) -> list[Integers]:
    """Their places among the plotted rows, in order of x."""
    order = np.argsort(plotted[X], kind="stable")
    codes = plotted[GROUP][order] if groups > 1 else np.zeros(len(order))
    return [order[codes == group] for group in range(groups)]
