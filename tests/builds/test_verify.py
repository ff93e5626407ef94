import base64
import hashlib
import json
import platform
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from pypdf import PdfWriter
from pypdf.annotations import FreeText

from reportgen.builds.audit.changes import ResultChange
from reportgen.builds.audit.pages.concealment import visible_text
from reportgen.builds.audit.pages.drawings import same_drawing
from reportgen.builds.audit.pages.passages import changed_words, same_numbers
from reportgen.builds.audit.pages.pdf import pages_of
from reportgen.builds.drafting import drafts
from reportgen.builds.versions import versions
from reportgen.render import pdf
from reportgen.render.reading import read_text
from support import PROJECT

SLOPE = "2.02"  # 85/42
QUICK_TO_PRINT = 'allocate a = .3, b = .4\ntext "One share is 0.25, the other 0.75."'  # it has no figure


def test_provenance_names_the_bytes_and_no_place(lab):
    lab.write("fit.stat", "param unused = 1\nregress y ~ x")
    data = lab.write("../home/alice/line.csv", lab.read("line.csv"))
    lab.build("--data", data, spec=lab.folder / "fit.stat", formats="json,html")
    provenance = lab.record()["provenance"]
    sha256 = hashlib.sha256(data.read_bytes()).hexdigest()
    assert provenance["inputs"] == [{"path": "line.csv", "size": data.stat().st_size, "sha256": sha256}]
    assert provenance["spec"]["text"] == lab.read("fit.stat")
    assert {"reportgen", "python", "numpy", "polars", "matplotlib"} < provenance["versions"].keys()
    page = lab.read("fit.html")
    assert page.count(sha256) == 2
    assert "alice" not in page
    assert lab.folder.parent.name not in page
    assert lab.run("verify", "fit.html").status == 0


def test_every_format_verifies_until_the_data_change(lab):
    lab.spec("param least = .5", "date today", "require fit.r_squared > $least")
    lab.build("--set", "least=.999", "--paper", "letter", formats="json,html,docx")
    for name in ("fit.json", "fit.html", "fit.docx"):
        ran = lab.run("verify", name)
        assert (ran.status, "FAILED" in ran.out, "Could not" in ran.out) == (0, True, False), ran.said
    lab.edit("line.csv", "8,16", "8,17")
    ran = lab.run("verify", "fit.html")
    assert (ran.status, "line.csv has changed" in ran.out) == (1, True)


def another_figure(page, attribute="src"):
    encoded = re.search(rf'{attribute}="data:image/svg\+xml;base64,([^"]+)', page)[1]
    svg = base64.b64decode(encoded).replace(b"</svg>", b'<circle r="30"/></svg>')
    return page.replace(encoded, base64.b64encode(svg).decode())


@pytest.mark.parametrize(
    ("tamper", "says"),
    [
        (lambda page: page.replace(SLOPE, "2.03", 1), "2.03"),
        (lambda page: page.replace(">Finding", ">Good news", 1), "Good news"),
        (lambda page: page.replace('"n": 8', '"n": 9', 1), "fit.n is 9 in the report, but 8"),
        (lambda page: page.replace('"status": "ok"', '"status": "fine"'), "status is fine"),
        (lambda page: page.replace("as fit", "as fat"), "SHA-256"),
        (lambda page: page.replace("</style>", "td { display: none }</style>"), "markup or style"),
        (lambda page: another_figure(page).replace(SLOPE, "2.0 2", 1), "2.0 2"),
        (another_figure, "figure 1 has been altered"),
        (lambda page: another_figure(page, "srcset"), "figure 1 on a phone has been altered"),
    ],
)
def test_tampering_with_a_page_is_named(lab, tamper, says):
    lab.build(formats="html")
    lab.write("fit.html", tamper(lab.read("fit.html")))
    ran = lab.run("verify", "fit.html")
    assert (ran.status, says in ran.out) == (1, True), ran.said


def test_a_pdf_verifies_and_what_covers_its_numbers_does_not(lab):
    lab.write("fit.stat", QUICK_TO_PRINT)
    lab.build(formats="pdf")
    resaved = PdfWriter(clone_from=lab.folder / "fit.pdf")
    resaved.write(lab.folder / "resaved.pdf")
    assert lab.run("verify", "resaved.pdf").status == 0
    resaved.add_annotation(0, FreeText(text="3.000", rect=(100, 700, 150, 720)))
    resaved.write(lab.folder / "covered.pdf")
    ran = lab.run("verify", "covered.pdf")
    assert (ran.status, "page 1" in ran.out) == (1, True)


@pytest.mark.parametrize(
    ("font", "shown"), [("", "7.777"), ("DejaVu Serif", "0.75"), ("DejaVu Serif", "0.25")]
)
def test_a_number_edited_in_a_pdf_is_named_whatever_fonts_set_it(lab, monkeypatch, font, shown):
    def edited(page):
        style = f"@page {{ @top-left {{ font-family: {font} }} }} * {{ font-family: {font} !important }}"
        return page.replace("is 0.25", f"is {shown}", 1).replace("</style>", f"{style * bool(font)}</style>")

    lab.write("fit.stat", QUICK_TO_PRINT)
    with monkeypatch.context() as patch:
        print_pdf = pdf.print_pdf
        patch.setattr(pdf, "print_pdf", lambda page, *rest: print_pdf(edited(page), *rest))
        lab.build(formats="pdf")
    ran = lab.run("verify", "fit.pdf")
    assert (ran.status, f"{shown}" in ran.out) == ((4, False) if shown == "0.25" else (1, True)), ran.out


def test_the_labels_of_figures_are_no_part_of_a_pages_text(lab):
    lab.write("fit.stat", "plot y ~ x from line.csv")
    lab.build(formats="pdf")
    content = (lab.folder / "fit.pdf").read_bytes()
    words = "\n".join(pages_of(content)).split()
    assert ("16" in read_text(content).split(), "16" in words, "Provenance" in words) == (True, False, True)


def test_pages_may_break_elsewhere_but_not_lose_or_change_a_row():
    def pages(*rows_by_page):
        contents = f"Results {len(rows_by_page)}"
        body = ["\n".join(["Low 95% High", *rows, "Run 7", "Page 1"]) for rows in rows_by_page]
        return [f"{contents}\nResults\nRun 7\nPage 1", *body]

    fresh = pages(["a 1.5", "b 2.5", "c 3.5"])
    assert list(changed_words(pages(["a 1.5"], ["b", "2.5", "c 3.5"]), fresh, [])) == []
    assert list(changed_words(pages(["a 1.5"], ["b 3.5", "c 3.5"]), fresh, [])) == [("3.5", "2.5")]
    assert list(changed_words(pages(["a 1.5"], ["c 3.5"]), fresh, [])) == [("", "b 2.5")]


@pytest.mark.parametrize(
    ("shown", "fresh", "moved", "same"),
    [
        ("2.025", "2.024", [2.0245], True),
        ("−98.1%", "−98.0%", [-0.9805], True),
        ("1.235 × 10⁻⁵", "1.234 × 10⁻⁵", [1.2345e-5], True),
        ("0", "3.1 × 10⁻¹⁶", [3.1e-16], True),
        ("2.025", "2.024", [2.0238], False),
        ("2.029", "2.020", [2.0245], False),
        ("1.234 × 10⁻³", "1.234 × 10⁻⁵", [1.234e-5], False),
        ("p > .001", "p < .001", [0.001], False),
        ("2 to 1", "1 to 2", [], False),
    ],
)
def test_a_last_digit_may_differ_only_at_a_tie(shown, fresh, moved, same):
    assert same_numbers(shown, fresh, [ResultChange(("x",), value, value) for value in moved]) == same


def test_each_machine_may_print_its_own_digits_of_a_hard_fit():
    moved = [ResultChange(("x",), -2772.1796212, -2772.1795871)]
    assert same_numbers("− 2772.17962 × x", "− 2772.17959 × x", moved)
    assert not same_numbers("− 2772.17969 × x", "− 2772.17959 × x", moved)


def test_a_billionth_of_a_standard_error_is_no_difference(lab):
    """The slope is 1e-9, beside noise of size 1, so its own digits depend on the processor."""
    lab.write("line.csv", "x,y\n" + "".join(f"{x},{(x - 4.5) ** 2 + 1e-9 * x!r}\n" for x in range(1, 9)))
    lab.build()
    for factor, status in ((1.0001, 0), (1e6, 1)):
        record = lab.record()
        record["results"]["fit"]["tests"]["x"]["ss"] = factor * 1e-10
        record["models"]["fit"]["solution"]["coefficients"][1] *= factor
        assert lab.run("verify", lab.write("other.json", json.dumps(record))).status == status


@pytest.mark.parametrize(("factor", "status"), [(1 + 1e-9, 0), (1 + 1e-4, 1)])
def test_results_are_compared_within_the_tolerance(lab, factor, status):
    lab.build()
    record = lab.record()
    record["results"]["fit"]["p"] *= factor
    lab.write("fit.json", json.dumps(record))
    ran = lab.run("verify", "fit.json")
    assert (ran.status, "fit.p is" in ran.out, "relative 1e-06" in ran.out) == (
        status,
        bool(status),
        not status,
    )


@pytest.mark.parametrize(("degree", "status"), [(2, 1), (9, 0)])
def test_a_nearly_collinear_fit_has_fewer_digits_to_agree_on(lab, degree, status):
    lab.write("line.csv", "x,y\n" + "".join(f"{x},{x * x % 7}\n" for x in range(20, 50)))
    powers = " + ".join(f"x^{n}" for n in range(2, degree + 1))
    lab.write("fit.stat", f"regress y ~ x + {powers} from line.csv as fit")
    lab.build()
    record = lab.record()
    record["results"]["fit"]["sigma"] *= 1 + 2e-5
    assert lab.run("verify", lab.write("fit.json", json.dumps(record))).status == status


def build_as_another_version(lab, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(drafts, "versions", lambda: {**versions(), "reportgen": "0.1.5"})
        lab.build(formats="html")


def test_another_version_may_word_things_otherwise_but_not_show_other_numbers(lab, monkeypatch):
    build_as_another_version(lab, monkeypatch)
    page = another_figure(lab.read("fit.html")).replace(">Finding", ">Result", 1)
    ran = lab.run("verify", lab.write("fit.html", page))
    assert (ran.status, "reportgen 0.1.5" in ran.out.splitlines()[0]) == (4, True)
    for number in ("2.03", "2.31"):  # a last digit; the interval's end, from the same sentence
        ran = lab.run("verify", lab.write("fit.html", page.replace(SLOPE, number, 1)))
        assert (ran.status, number in ran.out, "with that version" in ran.out) == (1, True, True)


def test_another_version_is_no_excuse_for_rewording_a_failure(lab, monkeypatch):
    lab.spec("require fit.n > 100")
    build_as_another_version(lab, monkeypatch)
    lab.edit("fit.html", " Fail<", " Pass<")
    assert lab.run("verify", "fit.html").status == 1


def test_a_record_opens_without_the_fields_that_came_later(lab):
    lab.build()
    record = lab.record()
    del record["provenance"]["exports"]
    assert lab.run("verify", lab.write("fit.json", json.dumps(record))).status == 0


def test_a_bundle_keeps_inputs_that_share_a_name(lab):
    lab.write("specs/line.csv", lab.read("line.csv") + "9,20\n")
    lab.write("specs/fit.stat", "describe from ../line.csv\ndescribe from line.csv")
    lab.build("--bundle", spec="specs/fit.stat")
    assert lab.run("verify", "specs/fit.zip").status == 0


def test_inputs_are_sought_only_under_the_root(lab):
    lab.write("specs/fit.stat", "regress y ~ x from ../line.csv")
    lab.build("-o", "out/today", spec="specs/fit.stat")
    ran = lab.run("verify", "out/today/fit.json")
    assert (ran.status, "--root" in ran.err) == (2, True)
    (lab.folder / "out/today/line.csv").symlink_to(lab.folder / "line.csv")
    assert lab.run("verify", "out/today/fit.json").status == 2
    assert lab.run("verify", "out/today/fit.json", "--root", ".").status == 0
    lab.write("archive/2027/raw/line.csv", lab.read("line.csv"))
    assert lab.run("verify", "out/today/fit.json", "--root", "archive").status == 0


def test_a_forged_spec_cannot_read_a_file_that_the_record_does_not_list(lab):
    lab.build("-o", "out")
    record = lab.record("out/fit.json")
    text = f'regress y ~ x from "{(lab.folder / "line.csv").as_posix()}" as fit'
    record["provenance"]["spec"] |= {"text": text, "sha256": hashlib.sha256(text.encode()).hexdigest()}
    record["provenance"]["inputs"] = []
    lab.write("out/fit.json", json.dumps(record))
    assert lab.run("verify", "out/fit.json").status == 2


@pytest.mark.parametrize(
    "content", ["", "{", "{}", '{"schema": 1, "provenance": {"spec": 3}}', "%PDF-1.7", "PK"]
)
@pytest.mark.parametrize("name", ["bad.html", "bad.zip"])
def test_a_damaged_report_is_a_mistake(lab, name, content):
    assert lab.run("verify", lab.write(name, content)).status == 2


def test_a_bundle_verifies_anywhere_with_its_theme(lab):
    lab.write("specs/fit.stat", "regress y ~ x from ../line.csv")
    lab.write("style/theme.css", "h1 { color: teal }")
    lab.build("--bundle", "--theme", "style", "-o", "../post", spec="specs/fit.stat", formats="html")
    first = (lab.folder / "../post/fit.zip").read_bytes()
    lab.build(
        "--bundle", "--theme", "style", "-o", "../post", "--force", spec="specs/fit.stat", formats="html"
    )
    assert (lab.folder / "../post/fit.zip").read_bytes() == first
    shutil.unpack_archive("../post/fit.zip", "../opened")
    assert lab.files("../opened") == [
        "README.txt",
        "fit.html",
        "fit.json",
        "fit.stat",
        "line.csv",
        "theme/theme.css",
    ]
    assert 'reportgen verify "fit.zip"' in lab.read("../opened/README.txt")
    assert lab.run("verify", "../post/fit.zip").status == 0
    assert lab.run("verify", "../opened/fit.html").status == 0


@pytest.mark.parametrize(("member", "old"), [("line.csv", "16"), ("fit.html", SLOPE), ("fit.stat", "fit")])
def test_tampering_with_a_bundle_is_named(lab, member, old):
    lab.build("--bundle", formats="html")
    with zipfile.ZipFile("fit.zip") as bundle, zipfile.ZipFile("forged.zip", "w") as forged:
        for name in bundle.namelist():
            content = bundle.read(name)
            forged.writestr(name, content.replace(old.encode(), b"77", 1) if name == member else content)
    ran = lab.run("verify", "forged.zip")
    assert (ran.status, member in ran.out.partition("Confirmed")[0]) == (1, True)


@pytest.mark.parametrize("ending", ["html", "json", "docx"])
def test_a_trailing_newline_changes_nothing(lab, ending):
    lab.build(formats=ending)
    with (lab.folder / f"fit.{ending}").open("ab") as file:
        file.write(b"\r\n")
    assert lab.run("verify", f"fit.{ending}").status == 0


@pytest.mark.parametrize(("built", "cloned"), [(b"\n", b"\r\n"), (b"\r\n", b"\n")])
def test_a_clone_with_other_line_ends_verifies(lab, built, cloned):
    def end_lines(ending, *names):
        for name in names:
            Path(name).write_bytes(re.sub(rb"\r?\n", ending, Path(name).read_bytes()))

    lab.write("style/theme.css", "h1 { color: teal }\n")
    end_lines(built, "line.csv", "fit.stat", "style/theme.css")
    lab.build("--theme", "style", formats="html")
    end_lines(cloned, "line.csv", "fit.stat", "style/theme.css", "fit.html")
    ran = lab.run("verify", "fit.html")
    assert (ran.status, "line ends" in ran.out) == (0, True), ran.said
    Path("line.csv").write_bytes(Path("line.csv").read_bytes().replace(b"16", b"17"))
    assert lab.run("verify", "fit.html").status == 1


@pytest.mark.parametrize(
    ("written", "recorded"),
    [
        (r"C:\lab\data\line.csv", "data/line.csv"),
        (r"C:\lab\data\l*.csv", "../data/line.csv"),
        (r"D:\data\line.csv", "D:/data/line.csv"),
        (r"\\server\lab\data\line.csv", "//server/lab/data/line.csv"),
        (r"Data\LINE.csv", "Data/LINE.csv"),
    ],
)
def test_a_report_with_a_windows_path_verifies_anywhere(lab, written, recorded):
    lab.write("fit.stat", "data d from line.csv\nregress y ~ x")
    lab.build()
    record = json.loads(lab.read("fit.json").replace('"line.csv"', json.dumps(recorded)))
    text = f'data d from "{written}"\nregress y ~ x'
    record["provenance"]["spec"] |= {"text": text, "sha256": hashlib.sha256(text.encode()).hexdigest()}
    lab.write("audit/data/line.csv", lab.read("line.csv"))
    ran = lab.run("verify", lab.write("audit/fit.json", json.dumps(record)))
    assert ran.status == 0, ran.said


def test_a_report_from_another_processor_verifies(lab):
    for name in ("iris.stat", "iris.csv"):
        shutil.copy(PROJECT / "specs" / name, name)
    other = {"OPENBLAS_CORETYPE": "Sandybridge"} if platform.machine() in ("x86_64", "AMD64") else {}
    lab.command("build", "iris.stat", "-f", "html,pdf,docx", "--bundle", "-j", "1", env=other)
    ran = lab.run("verify", "iris.zip")
    assert ran.status == 0, ran.said


def test_a_figure_may_move_by_its_rounding_but_keeps_its_labels():
    drawn = b'<path d="M 1 159.4"/><text x="3">0.1</text>'
    assert same_drawing(drawn, drawn.replace(b"159.4", b"159.3"), is_figure=True)
    assert not same_drawing(drawn, drawn.replace(b"159.4", b"159.1"), is_figure=True)
    assert not same_drawing(drawn, drawn.replace(b">0.1", b">0.2"), is_figure=True)


@pytest.mark.parametrize(
    ("drawn", "faded"),
    [
        (b'<path fill-opacity="0.1"/>', b'<path fill-opacity="0"/>'),
        (b"q\n/a0.1 gs\nf", b"q\n/a0.0 gs\nf"),
        (b"/a0.1\n/ca\n0.100000", b"/a0.1\n/ca\n0.000000"),
        (b"q\n0.901961 0.945098 0.968627 rg\nf", b"q\n1 1 1 rg\nf"),
    ],
)
def test_a_faint_band_or_tint_cannot_fade_to_nothing(drawn, faded):
    assert not same_drawing(drawn, faded, is_figure=True)


def test_results_leaves_the_page_out(lab):
    lab.build(formats="html")
    lab.edit("fit.html", SLOPE, "9.999")
    assert (lab.run("verify", "fit.html").status, lab.run("verify", "fit.html", "--results").status) == (1, 0)
    lab.edit("fit.html", '"n": 8', '"n": 9')
    assert lab.run("verify", "fit.html", "--results").status == 1


def test_without_the_data_the_page_is_checked_against_its_record(lab):
    lab.build("-o", "out", formats="html")
    ran = lab.run("verify", "out/fit.html")
    assert (ran.status, "only its page was checked" in ran.out, "--root" in ran.err) == (2, True, True)
    lab.edit("out/fit.html", SLOPE, "3.024")
    ran = lab.run("verify", "out/fit.html")
    assert (ran.status, "3.024" in ran.out) == (1, True)


def test_other_software_never_earns_a_pass_for_another_drawing(lab, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(drafts, "versions", lambda: {**versions(), "matplotlib": "1.0"})
        lab.build(formats="html")
    assert lab.run("verify", "fit.html").status == 0
    ran = lab.run("verify", lab.write("fit.html", another_figure(lab.read("fit.html"))))
    assert (ran.status, "matplotlib 1.0" in ran.out) == (4, True)


@pytest.mark.parametrize(
    ("name", "text", "ending"),
    [
        ("theme.css", ".limits, .rejection { display: none }", "html"),
        ("theme.css", ".limits, .rejection { display: none }", "pdf"),
        ("theme.css", "@media screen { main > table { visibility: hidden } }", "html"),
        ("theme.css", ".problem { font-size: 0 }", "html"),
        ("theme.css", ".problem { color: #fff !important; background: none !important }", "pdf"),
        ("theme.css", "table { position: absolute; left: -9999px }", "html"),
        ("theme.css", "body::after { content: ''; position: fixed; inset: 0; background: white }", "html"),
        ("summary.html", "<p>All is well.</p>", "html"),
        ("page.js", "document.querySelector('table').remove()", "html"),
    ],
)
def test_a_theme_may_not_hide_a_failed_limit(lab, name, text, ending):
    lab.write(f"style/{name}", text)
    for least, status in ((100, 1), (1, 0)):
        lab.write("fit.stat", f"describe x from line.csv as xs\nrequire xs.n > {least}")
        lab.build("--theme", "style", formats=ending)
        ran = lab.run("verify", f"fit.{ending}")
        assert ran.status == status, ran.said


@pytest.mark.parametrize(
    ("css", "seen"),
    [
        (":root { --shown: none } p { display: var(--shown) }", False),
        (":root { --ink: #fff } p { color: var(--ink) }", False),
        ("main { p { display: none } }", False),
        ("p { @media screen { display: none } }", False),
        ("p { -webkit-text-fill-color: transparent }", False),
        ("p { position: absolute; left: 200vw }", False),
        ("p { font-size: calc(1em * 0) }", False),
        ("p { rotate: y 90deg }", False),
        ("p { animation: out 1s forwards } @keyframes out { to { opacity: 0 } }", False),
        (":root { --ink: #fff; --band: navy } p { color: var(--ink); background: var(--band) }", True),
        ("nav { p { display: none } }", True),
        ("p { font-size: calc(1rem + 0.2vw); animation: in 1s } @keyframes in { from { opacity: 0 } }", True),
        (":root { --a: var(--a) var(--a) } p { color: var(--a) }", True),
    ],
)
def test_styles_are_read_as_a_browser_reads_them(css, seen):
    assert ("Fail" in visible_text(f"<style>{css}</style><main><p>Fail</p></main>".encode())) == seen


def test_a_failed_report_in_a_house_style_verifies(lab):
    shutil.copytree(PROJECT / "specs/house-style", "style")
    lab.write("style/theme.css", lab.read("style/theme.css") + "body { color: #222; font: 9pt/1.2 serif }")
    lab.spec("require fit.n > 100")
    lab.build("--theme", "style", "--bundle", formats="html,pdf,docx")
    ran = lab.run("verify", "fit.zip")
    assert (ran.status, "FAILED" in ran.out) == (0, True), ran.said


def test_diff_puts_the_important_changes_first(lab):
    lab.spec("require fit.r_squared > .9")
    lab.build("-o", "old", formats="html,json")
    assert lab.run("diff", "old/fit.html", "old/fit.json").status == 0
    lab.spec("alpha .01", "require fit.r_squared > .9")
    lab.write("line.csv", lab.read("line.csv") + "9,3\n")
    lab.build()
    ran = lab.run("diff", "old/fit.html", "fit.json")
    expected = ["status: ok → failed", "require fit.r_squared > .9: passed → failed", "+ alpha .01"]
    expected += ["line.csv: changed", "fit.n: 8 → 9", "fit.terms.x.estimate: 2.0238 → 1"]
    places = [ran.out.index(text) for text in expected]
    assert (ran.status, places) == (1, sorted(places))


def test_diff_of_indexes_names_the_groups(lab):
    lab.sites()
    lab.build("-o", "old", spec="sites.stat")
    lab.sites(slopes={"north": 2, "south": -1})
    lab.build(spec="sites.stat")
    assert "groups.west: present → absent" in lab.run("diff", "old/sites/index.json", "sites/index.json").out
