import csv
import hashlib
import io
import shutil

import polars as pl
import pytest

from reportgen.analyses.verb import Export
from reportgen.builds.output.exports import pieces_of


@pytest.fixture
def name(lab):
    """Of the CSV file that a build has just written."""
    lab.write("new.csv", "x\n" + "".join(f"{x}\n" for x in range(20)))
    lab.spec("  predict new.csv")
    assert lab.build().status == 0
    return lab.record()["provenance"]["exports"][0]["path"]


def test_every_batch_reaches_the_file_and_its_hash_is_recorded(small_batches, lab, name):
    content = (lab.folder / name).read_bytes()
    assert len(content.splitlines()) == 21
    assert lab.record()["provenance"]["exports"][0]["sha256"] == hashlib.sha256(content).hexdigest()


def test_no_text_can_act_as_a_formula():
    texts = ["=1+1", "+a", "-a", "@a", " =a", "\t=a", "a;=b", "＝a", "-1.5", "a-b", None]
    frame = pl.DataFrame({"=head": texts, "n": [-1.0, float("nan"), float("inf")] + [None] * 8})
    content = b"".join(pieces_of(Export("a.csv", lambda: iter([frame]))))
    header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    assert header == ["'=head", "n"]
    safe = ["'=1+1", "'+a", "'-a", "'@a", "' =a", "'\t=a", "a;'=b", "'＝a", "-1.5", "a-b", ""]
    assert [row[0] for row in rows] == safe
    assert [row[1] for row in rows[:4]] == ["-1.0", "", "", ""]


def test_a_missing_file_is_written_again(lab, name):
    (lab.folder / name).unlink()
    lab.build()
    assert name in lab.files()


def test_an_edited_file_is_kept_and_fails_verification(lab, name):
    lab.write(name, "my notes")
    assert f"{name} has changed" in lab.run("verify", "fit.json").out
    assert lab.build().status == 0
    assert lab.read(name.replace(".csv", ".stale.csv")) == "my notes"
    assert lab.run("verify", "fit.json").status == 0


def test_someone_elses_file_of_that_name_is_never_replaced(lab, name):
    lab.write(f"out/{name}", "mine")
    assert lab.build("-o", "out", "--force").status == 2
    assert (lab.files("out"), lab.read(f"out/{name}")) == ([name], "mine")


def test_it_is_known_as_ours_without_the_hidden_folder(lab, name):
    shutil.rmtree(".reportgen")
    lab.edit("line.csv", "8,16", "8,17")
    assert lab.build().status == 0
    # The report records the hash of the CSV file, but nothing vouches for the report itself.
    assert [file for file in lab.files() if ".stale" in file] == ["fit.stale.json"]


def test_it_goes_stale_with_its_report(lab, name):
    lab.edit("fit.stat", "  predict new.csv", "  predict absent.csv")
    lab.build()
    assert name not in lab.files()


def test_it_goes_stale_when_the_spec_no_longer_asks_for_it(lab, name):
    lab.spec("private", "")
    assert lab.build().status == 0
    assert name not in lab.files()
