"""Passes give the same bytes wherever they run."""

import json
import pickle
from concurrent.futures import Future, ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from reportgen import engine
from reportgen.batches import shelf, store
from reportgen.batches.batch import Batch
from reportgen.batches.passes import everywhere, prefetched, running_on
from reportgen.batches.table import Table
from reportgen.builds.job import Job
from reportgen.builds.output.exports import describe_export
from reportgen.data.sources import Sources
from reportgen.document.translation import enumeration, speaking
from reportgen.errors import Mistake
from reportgen.language.parameters import bind
from reportgen.language.parser import parse
from support import PROJECT, analyse

EXAMPLES = sorted((PROJECT / "specs").glob("*.stat"))


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        yield pool


def record_of(spec):
    plan = parse(spec.read_text("utf-8"), spec.name, {}, Job(spec).included)
    sources = Sources(plan, spec.parent)
    if plan.for_each:
        label = sources.split().labels[0]
        plan = bind(plan, {plan.for_each.text: label})
        sources = sources.of_group(label, plan)
    return json.dumps(engine.run(plan, sources, spec.stem).record)


@pytest.mark.parametrize("spec", EXAMPLES, ids=lambda spec: spec.stem)
def test_an_example_has_the_same_bytes_on_processes_as_on_threads(spec, processes, monkeypatch):
    monkeypatch.setattr(store, "BATCH_ROWS", 100)
    monkeypatch.setattr(shelf, "MEMORY_BUDGET", 2_000)
    on_threads = record_of(spec)
    with running_on(processes, 2):
        assert record_of(spec) == on_threads


PREPARED = """
data people from report.csv
  id person
  join sites.csv on site
  exclude x > 2 because "too large"
  keep z < 1.5
  derive w = x * size
data long from report.csv
  stack x, z into occasion, value
regress y ~ w + z from people cluster site order by z
correlate y, w from people method spearman
describe from people by site
compare value by occasion from long paired person
discriminate site by x, y from people versus logistic
"""


def test_steps_and_the_ledger_are_the_same_on_processes(tmp_path, processes, monkeypatch):
    monkeypatch.setattr(store, "BATCH_ROWS", 50)
    rng = np.random.default_rng(1)
    x, y, z = rng.normal(size=(3, 200))
    data = {"person": range(200), "site": rng.choice(list("abcd"), 200), "x": x, "y": y}
    data["z"] = [None if row % 41 == 0 else value for row, value in enumerate(z)]
    run = partial(analyse, tmp_path, PREPARED, data, sites={"site": list("abc"), "size": [1, 2, 4]})
    on_threads = run().record
    with running_on(processes, 2):
        assert json.dumps(run().record) == json.dumps(on_threads)
    join, exclude, keep, unknown = on_threads["data"]["people"]["ledger"]
    lacks_z = np.arange(200) % 41 == 0
    assert join["unmatched"] == np.sum(data["site"] == "d")
    assert list(join["ids"]) == [str(row) for row in np.flatnonzero(data["site"] == "d")[:30]]
    assert exclude["rows"] == np.sum(x > 2)
    assert keep["rows"] == np.sum((x <= 2) & (z >= 1.5) & ~lacks_z)
    assert unknown["rows"] == np.sum((x <= 2) & lacks_z)


def test_predictions_from_another_process_are_in_the_reports_language(tmp_path, processes, small_batches):
    data, new = {"x": range(20), "y": np.arange(20.0) ** 2}, {"x": [1, None] * 10, "other": range(20)}
    (export,) = analyse(tmp_path, "regress y ~ x predict new.csv", data, new=new).exports
    on_threads = describe_export(export, "zh")
    with running_on(processes, 2):
        assert describe_export(export, "zh") == on_threads != describe_export(export, "en")


def test_a_mistake_comes_back_from_another_process(tmp_path, processes, small_batches):
    data = {"g": ["a", "b"] * 10, "id": [*np.arange(18) // 2, 8, 9], "y": np.arange(20.0) - 15}
    with running_on(processes, 2):
        with pytest.raises(Mistake, match=r"line 20: `id` 8 is repeated"):
            analyse(tmp_path, "compare y by g paired id", data)
        with pytest.raises(Mistake, match=r"report.csv, line 2"):
            analyse(tmp_path, "regress log(y) ~ id", data)


def test_the_language_and_the_blas_limit_travel(processes):
    def settings(_batch):
        threads = {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}
        return enumeration("ab"), threads

    table = Table.of([Batch({}, np.arange(1))] * 2)
    with everywhere(partial(speaking, "zh")), everywhere(partial(threadpool_limits, 1, "blas")):
        expected = [(enumeration("ab"), {1})] * 2
        assert list(table.map(settings)) == expected
        with running_on(processes, 2):
            assert list(table.map(settings)) == expected
    assert enumeration("ab") != expected[0][0]


class Weighing:
    """An executor that notes the bytes of each task."""

    def __init__(self):
        self.sizes = []

    def submit(self, *task):
        self.sizes.append(len(pickled := pickle.dumps(task)))
        function, *arguments = pickle.loads(pickled)
        future = Future()
        future.set_result(function(*arguments))
        return future


def test_what_travels_does_not_grow_with_the_other_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "BATCH_ROWS", 1_000)
    largest = []
    for rows in (2_000, 12_000):
        x, y = np.random.default_rng(1).normal(size=(2, rows))
        with running_on(executor := Weighing(), 1):
            analyse(tmp_path, "regress y ~ x", {"x": x, "y": y})
        largest.append(max(executor.sizes))
    assert largest[1] < largest[0] + 8 * 1_000


def test_prefetched_items_come_in_order_and_then_their_mistake():
    def items():
        yield from range(50)
        raise Mistake("the file is cut off")

    found = []
    with pytest.raises(Mistake, match="cut off"):
        found.extend(prefetched(items()))
    assert found == list(prefetched(iter(range(50)))) == list(range(50))
