from http.client import HTTPConnection
from queue import Queue
from threading import Event, Thread, Timer

import pytest
from browsers import PHONE

from reportgen.builds.job import Job
from reportgen.tools.preview import Preview
from reportgen.tools.watch import outcomes


class Watcher:
    def __init__(self, job):
        self.preview, self.stop, self._built = Preview(0), Event(), Queue()
        self.threads = [
            Thread(target=self._watch, args=(job,)),
            Thread(target=self.preview.serve_forever, args=(0.01,)),
        ]

    def _watch(self, job):
        for outcome in outcomes(job, self.stop):
            self.preview.show(outcome)
            self._built.put(outcome)

    def until(self, status):
        """A save may be seen half done, and built twice."""
        while self._built.get(timeout=120).status != status:
            pass

    def get(self, path, **headers):
        connection = HTTPConnection(*self.preview.server_address)
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode()


@pytest.fixture
def watcher(lab):
    watcher = Watcher(Job(lab.folder / "fit.stat"))
    for thread in watcher.threads:
        thread.start()
    watcher.until(0)
    yield watcher
    watcher.stop.set()
    watcher.preview.shutdown()
    for thread in watcher.threads:
        thread.join()
    watcher.preview.server_close()


def test_only_the_report_is_served_and_only_to_this_machine(watcher):
    assert watcher.preview.server_address[0] == "127.0.0.1"
    assert "Coefficients" in watcher.get("/")[1]
    for path in ("/line.csv", "/fit.stat", "/../lab/line.csv", "/.reportgen/"):
        assert watcher.get(path)[0] == 404
    assert watcher.get("/", Host=f"site.example:{watcher.preview.server_port}")[0] == 403


def test_a_mistake_shows_until_the_missing_data_arrive(lab, watcher):
    lab.edit("fit.stat", "line.csv", '"later/<b>.csv"')
    watcher.until(2)
    assert "&lt;b&gt;.csv" in watcher.get("/")[1]
    lab.write("later/<b>.csv", lab.read("line.csv"))
    watcher.until(0)
    assert 'role="alert"' not in watcher.get("/")[1]


@pytest.mark.parametrize("name", ["line.csv", "fit.stat"])
@pytest.mark.parametrize("starts_in_a_build", [False, True])
def test_half_a_save_is_not_built(lab, monkeypatch, name, starts_in_a_build):
    """The file is emptied, and data then come a line at a time."""
    whole, emptied, stop = lab.read(name) + "\n", Event(), Event()

    def save():
        with (lab.folder / name).open("w", buffering=1) as file:
            emptied.set()
            for piece in whole.splitlines(keepends=True) if name == "line.csv" else [whole]:
                stop.wait(0.04)
                file.write(piece)

    monkeypatch.setattr("reportgen.tools.watch.build", lambda job: lab.read(name))
    monkeypatch.setattr("reportgen.tools.watch._STILL", 0.5)  # a busy machine may hold the writer up
    builds, saving = outcomes(Job(lab.folder / "fit.stat"), stop), Timer(0.1, save)
    next(builds)
    saving.start()
    if starts_in_a_build:
        emptied.wait()
    built = next(builds)
    saving.join()
    assert built == whole


TWO_ANALYSES = """
describe y from line.csv
  title "Spread"
regress y ~ x from line.csv
  title "The line"
"""
HEADING = "[...document.querySelectorAll('h2')].find((one) => one.textContent.includes('The line'))"


def says(words):
    return f"document.body.innerText.includes({words!r})"


def test_the_browser_keeps_the_section_when_an_edit_moves_it(lab, watcher, window):
    lab.write("fit.stat", TWO_ANALYSES)
    window.open(watcher.preview.url)
    window.until(HEADING)
    window.value(f"scrollTo(0, scrollY + {HEADING}.getBoundingClientRect().top + 30)")
    before = window.value("scrollY")
    lab.write("fit.stat", 'plot y ~ x from line.csv\n  title "Added"' + TWO_ANALYSES)
    window.until(f"{says('Added')} && scrollY > {before + 100}")
    assert window.value(f"{HEADING}.getBoundingClientRect().top") == pytest.approx(-30, abs=2)


def test_the_page_of_a_lost_group_says_so_and_waits_for_it(lab, watcher, window):
    lab.sites()
    lab.write("fit.stat", lab.read("sites.stat"))
    window.open(watcher.preview.url)
    window.until("document.querySelector('a[href=\"south.html\"]')")
    window.click('a[href="south.html"]')
    window.until(says("site: south"))
    lab.sites(slopes={"north": 2, "west": 0})
    window.until(says("no report of this name"))
    lab.sites()
    window.until(says("site: south"))
    window.click(".to-index a")
    window.until("document.querySelector('a[href=\"north.html\"]')")


def test_a_long_message_wraps(lab, watcher, window):
    window.open(watcher.preview.url, PHONE)
    lab.edit("fit.stat", "line.csv", "long" * 30 + ".csv")
    window.until(says("longlong"))
    assert (
        window.value("((box) => box.scrollWidth - box.clientWidth)(document.querySelector('[role=alert]'))")
        == 0
    )


def test_the_page_says_when_watching_has_stopped(watcher, window):
    window.open(watcher.preview.url)
    assert not window.value(says("has stopped"))
    watcher.preview.shutdown()
    watcher.preview.server_close()
    window.until(says("has stopped"))
    assert window.value(says("Coefficients"))
