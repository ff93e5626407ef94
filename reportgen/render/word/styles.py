"""A blank Word document with the report's page and styles. Restyling it in Word restyles the report."""

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Mm, Pt, RGBColor

TEXT_WIDTH = Mm(170)
TABLE_SIZE = 8.5  # points
_PAPERS = {"a4": (Mm(210), Mm(297)), "letter": (Mm(215.9), Mm(279.4))}
_SERIF, SANS, _MONO = "Times New Roman", "Arial", "Courier New"
_STYLES_OF_WORD_2010 = "http://schemas.microsoft.com/office/2007/relationships/stylesWithEffects"
_INK, _MUTED = "1D1F23", "565C66"
_VERDICT_COLOURS = {"ok": "0A6B4A", "unclear": "7A5500", "problem": "A8320A"}

# name: font, size, bold, colour, points before, points after
_PARAGRAPHS = {
    "Normal": (_SERIF, 10.5, False, _INK, 0, 6),
    "Title": (SANS, 18, True, _INK, 0, 6),
    "Subtitle": (SANS, 9.5, False, _MUTED, 0, 6),
    "Heading 1": (SANS, 12.5, True, _INK, 16, 5),
    "Heading 2": (SANS, 10.5, True, _INK, 12, 4),
    **{f"Heading {level}": (SANS, 9.5, True, _INK, 10, 3) for level in (3, 4, 5)},
    "TOC Heading": (SANS, 9.5, True, _MUTED, 12, 3),
    **{f"toc {level}": (SANS, TABLE_SIZE, False, _INK, 0, 2) for level in (1, 2)},
    "Subject": (SANS, 9.5, True, _INK, 6, 1),
    "Caption": (SANS, TABLE_SIZE, False, _INK, 12, 0),
    "Guide": (SANS, TABLE_SIZE, False, _MUTED, 0, 4),
    "Table Text": (SANS, TABLE_SIZE, False, _INK, 1.5, 1.5),
    "Table Number": (SANS, TABLE_SIZE, False, _INK, 1.5, 1.5),
    "Note": (SANS, TABLE_SIZE, False, _MUTED, 2, 3),
    "Finding": (_SERIF, 10.5, False, _INK, 2, 4),
    "Listed Finding": (_SERIF, 10.5, False, _INK, 0, 1),
    "Warning": (_SERIF, 10.5, False, _INK, 3, 6),
    "Equation": (_SERIF, 10.5, False, _INK, 2, 6),
    "Picture": (SANS, TABLE_SIZE, False, _INK, 0, 4),
    "Verbatim": (_MONO, 8, False, _INK, 2, 6),
    "Header": (SANS, 7.5, False, _MUTED, 0, 0),
    "Footer": (SANS, 7.5, False, _MUTED, 0, 0),
}
_SHADES = {"Finding": "F3F6F9", "Warning": "FDF7E7", "Verbatim": "F3F6F9"}
_FINDING_BOX = "".join(  # the sides in its own shade give it padding
    f'<w:{side} w:val="single" w:sz="18" w:space="4" w:color="{"0B5C94" if side == "left" else "F3F6F9"}"/>'
    for side in ("top", "left", "bottom", "right")
)
_TABLE_STYLE = """
<w:style {} w:type="table" w:customStyle="1" w:styleId="ReportTable"><w:name w:val="Report Table"/>
<w:tblPr><w:tblBorders><w:top w:val="single" w:sz="8"/><w:bottom w:val="single" w:sz="8"/></w:tblBorders>
<w:tblCellMar><w:left w:w="80" w:type="dxa"/><w:right w:w="80" w:type="dxa"/></w:tblCellMar></w:tblPr>
</w:style>"""


def element(tag: str, attributes: str = "", content: str = "") -> BaseOxmlElement:
    return parse_xml(f"<w:{tag} {nsdecls('w')} {attributes}>{content}</w:{tag}>")


def blank_document(paper: str) -> Document:
    document = docx.Document()
    _forget_the_template(document)
    page = document.sections[0]
    page.page_width, page.page_height = _PAPERS[paper]
    page.left_margin = page.right_margin = Pt((_PAPERS[paper][0].pt - TEXT_WIDTH.pt) / 2)
    page.top_margin = page.bottom_margin = Mm(19)
    for name in _PARAGRAPHS:
        _define_paragraph(document, name)
    styles = document.styles
    for name in ("Caption", "Guide", "Subject"):
        styles[name].paragraph_format.keep_with_next = True
    for name in ("Equation", "Picture", "Footer"):
        styles[name].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    for level in (1, 2):
        entry = styles[f"toc {level}"].paragraph_format
        entry.left_indent = Pt(12 * (level - 1))
        entry.tab_stops.add_tab_stop(TEXT_WIDTH, WD_TAB_ALIGNMENT.RIGHT)
    box = styles["Finding"].paragraph_format
    box.left_indent = box.right_indent = Pt(6)
    styles["Table Number"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    for verdict, colour in _VERDICT_COLOURS.items():
        font = styles.add_style(f"Verdict {verdict}", WD_STYLE_TYPE.CHARACTER).font
        font.bold, font.color.rgb = True, RGBColor.from_string(colour)
    styles.add_style("Code", WD_STYLE_TYPE.CHARACTER).font.name = _MONO
    styles.element.append(parse_xml(_TABLE_STYLE.format(nsdecls("w"))))
    for default in styles.element.xpath("w:docDefaults//w:lang"):
        default.set(qn("w:eastAsia"), "zh-CN")
    return document


def _forget_the_template(document: Document) -> None:
    """python-docx starts from a file of 2013, with its dates, its thumbnail and the layout of Word 2010.

    It also has a hundred styles of table, which Word knows anyway and every paragraph would search through.
    """
    for relations in (document.part.package.rels, document.part.rels):
        for key, relation in list(relations.items()):
            if relation.reltype in (RELATIONSHIP_TYPE.THUMBNAIL, _STYLES_OF_WORD_2010):
                del relations[key]
    for style in document.styles.element.xpath("w:style[@w:type='table' and not(@w:default)]"):
        style.getparent().remove(style)
    for date in document.core_properties._element.xpath("dcterms:created | dcterms:modified"):
        date.getparent().remove(date)
    for mode in document.settings.element.xpath("w:compat/w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")  # every Word since 2013


def _define_paragraph(document: Document, name: str) -> None:
    family, size, bold, colour, before, after = _PARAGRAPHS[name]
    styles = document.styles
    style = (
        styles[name]
        if name in styles
        else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, name.startswith("toc"))
    )
    for inherited in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:numPr"):
        inherited.getparent().remove(inherited)
    if name == "Finding":
        style.element.get_or_add_pPr().append(element("pBdr", "", _FINDING_BOX))
    if name in _SHADES:
        style.element.get_or_add_pPr().append(element("shd", f'w:val="clear" w:fill="{_SHADES[name]}"'))
    font, spacing = style.font, style.paragraph_format
    font.name, font.size, font.bold, font.color.rgb = family, Pt(size), bold, RGBColor.from_string(colour)
    style.element.rPr.rFonts.set(qn("w:eastAsia"), "SimSun" if family == _SERIF else "Microsoft YaHei")
    spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.05
