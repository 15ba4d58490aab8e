"""The same pages as an editable Word document, with styles, numbered captions and real tables."""

import datetime
import re
from collections import Counter
from functools import cache
from html import escape
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import docx
import numpy as np
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor

from geohazard.report.chapter import Listing, Plot
from geohazard.report.drawing.layout import TEXT_WIDTH, ScaledPlot
from geohazard.report.drawing.lettering import width_of
from geohazard.report.drawing.model import one_line
from geohazard.report.page import UNEDITED, Block, Cells, Page, printed, signatories
from geohazard.terms.notices import SYNTHETIC
from geohazard.terms.text import _, current_language

_W = nsdecls("w")
_TWIPS_PER_MM = 1440 / 25.4
_TALLEST_FIGURE = 215
_TIMES, _ARIAL_BOLD = 2.5, 3.05
"""The sizes in mm at which the drawings' font is as wide as those of a table."""
_NAVY = "24478F"
# name: size in points, bold, colour, space before and after
_STYLES = {
    "Normal": (10.5, False, "000000", 0, 4),
    "Title": (19, True, "000000", 0, 4),
    "Subtitle": (11, False, "444444", 0, 6),
    "Heading 1": (13.5, True, _NAVY, 12, 4),
    "Heading 2": (11.5, True, "000000", 8, 3),
    "Caption": (9, True, "000000", 5, 4),
    "List Bullet": (10.5, False, "000000", 0, 2),
    "Header": (8, False, "555555", 0, 0),
    "Footer": (8, False, "555555", 0, 0),
    "Verdict": (11.5, True, "000000", 2, 6),
    "Warning": (10, True, "A00000", 0, 4),
    "Figure": (10.5, False, "000000", 6, 0),
    "Table Text": (8.5, False, "000000", 1, 1),
    "Table Heading": (8.5, True, "000000", 1, 1),
    "Table Note": (8, False, "555555", 2, 2),
}


def render_word(page: Page) -> bytes:
    writer = _Writer(page)
    writer.paragraph(page.title, "Title")
    if page.subtitle:
        writer.paragraph(page.subtitle, "Subtitle")
    for alert in page.alerts:
        writer.paragraph(alert, "Warning")
    for section in page.sections:
        if any(section.blocks):
            breaking = "<w:pageBreakBefore/>" * section.new_page
            writer.paragraph(section.title, "Heading1", "<w:keepNext/>" + breaking)
            for block in section.blocks:
                writer.block(block)
        if section.signed:
            writer.signatures()
    return writer.content()


class _Writer:
    """Paragraphs and tables are parsed from XML whole, which is many times faster than cell by cell."""

    def __init__(self, page: Page) -> None:
        self._document = docx.Document(BytesIO(_template(current_language())))
        self._document.core_properties.title = one_line(page.title)[:255]
        self._document.sections[0].header.paragraphs[0].text = one_line(
            " · ".join([page.title, *(line for line in page.alerts if line == _(SYNTHETIC))])[:110]
        )
        self._end = self._document.element.body.sectPr
        self._counts: Counter[str] = Counter()

    def paragraph(self, text: str, style: str, properties: str = "") -> None:
        self._end.addprevious(parse_xml(_paragraph(_run(text), style, properties)))

    def block(self, block: Block) -> None:
        if block and block.heading:
            self.paragraph(block.heading, "Heading2")
        if block.verdict:
            self.paragraph(block.verdict, "Verdict")
        for plot in (plot for plot in block.plots if plot.sheet):
            self._figure(plot)
        for line in block.lines:
            self.paragraph(line, "ListBullet" if len(block.lines) > 1 else "Normal")
        for listing in block.listings:
            self._listing(listing)
        for plot in (plot for plot in block.plots if not plot.sheet):
            self._figure(plot)

    def signatures(self) -> None:
        """They never stand on a page alone."""
        self._document.paragraphs[-1].paragraph_format.keep_with_next = True
        self.paragraph("", "TableNote", "<w:keepNext/>")
        rows = [[role, "", ""] for role in signatories()]
        self._table(["", _("Signature"), _("Date")], rows, [False] * 3, np.array([45, 70, 50]), height=9)

    def content(self) -> bytes:
        """Packed again without time stamps, so that the same page gives the same file."""
        saved, packed = BytesIO(), BytesIO()
        self._document.save(saved)
        with ZipFile(saved) as source, ZipFile(packed, "w") as target:
            target.comment = UNEDITED
            for name in source.namelist():
                packing = ZIP_STORED if name.endswith(".png") else ZIP_DEFLATED
                target.writestr(ZipInfo(name), source.read(name), packing, 1)
        return packed.getvalue()

    def _figure(self, plot: Plot) -> None:
        plot = plot.as_figure() if isinstance(plot, ScaledPlot) else plot
        self.paragraph("", "Figure", '<w:keepNext/><w:keepLines/><w:widowControl w:val="0"/>')
        width = Mm(min(25.4 * plot.size[0], TEXT_WIDTH))
        picture = self._document.paragraphs[-1].add_run().add_picture(BytesIO(plot.render("png")), width)
        if (excess := picture.height / Mm(_TALLEST_FIGURE)) > 1:
            picture.width, picture.height = Mm(picture.width.mm / excess), Mm(_TALLEST_FIGURE)
        picture._inline.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))
        picture._inline.docPr.set("descr", one_line(plot.title))
        self._caption("Figure", _("Figure {number}"), plot.title, "")

    def _caption(self, sequence: str, word: str, title: str, properties: str) -> None:
        self._counts[sequence] += 1
        number = _field(f"SEQ {sequence} \\* ARABIC", str(self._counts[sequence]))
        runs = _run(word.format(number="")) + _SPACE + number + 2 * _SPACE + _run(title)
        self._end.addprevious(parse_xml(_paragraph(runs, "Caption", properties)))

    def _listing(self, listing: Listing) -> None:
        cells = printed(listing)
        if not cells.rows:
            return
        self._caption("Table", _("Table {number}"), listing.title, "<w:keepNext/>")
        self._table(cells.headers, cells.rows, cells.numeric, *_column_widths(cells))
        self.paragraph(cells.remark, "TableNote", "" if cells.remark else '<w:spacing w:line="120"/>')

    def _table(
        self,
        headers: list[str],
        rows: list,
        numeric: list[bool],
        widths: np.ndarray,
        size: float = 0,
        height: float = 0,
    ) -> None:
        twips = (widths * _TWIPS_PER_MM).astype(int).tolist()
        smaller = f'<w:rPr><w:sz w:val="{int(2 * size)}"/></w:rPr>' * (0 < size < _STYLES["Table Text"][0])

        def row(texts: list[str], heading: bool, with_next: bool) -> str:
            shade = '<w:shd w:val="clear" w:color="auto" w:fill="EEF2F7"/>' * heading
            cells = "".join(
                f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{shade}<w:vAlign w:val="center"/></w:tcPr>'
                + _paragraph(
                    _run(text, smaller),
                    "TableHeading" if heading else "TableText",
                    "<w:keepNext/>" * with_next + '<w:jc w:val="right"/>' * right,
                )
                + "</w:tc>"
                for text, width, right in zip(texts, twips, numeric, strict=True)
            )
            kind = "<w:tblHeader/>" if heading else f'<w:trHeight w:val="{int(height * _TWIPS_PER_MM)}"/>'
            return f"<w:tr><w:trPr><w:cantSplit/>{kind}</w:trPr>{cells}</w:tr>"

        whole = len(rows) <= 8
        body = "".join(
            row(texts, False, whole and number < len(rows)) for number, texts in enumerate(rows, 1)
        )
        grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in twips)
        properties = (
            f'<w:tblStyle w:val="TableGrid"/><w:tblW w:w="{sum(twips)}" w:type="dxa"/><w:jc w:val="center"/>'
            '<w:tblLayout w:type="fixed"/><w:tblCellMar><w:left w:w="60" w:type="dxa"/>'
            '<w:right w:w="60" w:type="dxa"/></w:tblCellMar>'
        )
        table = (
            f"<w:tblPr>{properties}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{row(headers, True, True)}{body}"
        )
        self._end.addprevious(parse_xml(f"<w:tbl {_W}>{table}</w:tbl>"))


_SPACE = '<w:r><w:t xml:space="preserve"> </w:t></w:r>'


def _run(text: object, properties: str = "") -> str:
    """The only way in for text, which is escaped.

    A per cent sign stays with its number. A Chinese list gets spaces, or LibreOffice breaks within a name.
    """
    safe = re.sub(r"(?<=\d) %", "\u00a0%", escape(one_line(text)))
    safe = re.sub(r"(?<=\w)、(?=\w)", "、 ", safe, flags=re.ASCII)
    return f"<w:r>{properties}<w:t>{safe}</w:t></w:r>"


def _field(instruction: str, shown: str) -> str:
    return f'<w:fldSimple {_W} w:instr=" {instruction} ">{_run(shown)}</w:fldSimple>'


def _paragraph(runs: str, style: str, properties: str = "") -> str:
    return f'<w:p {_W}><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{runs}</w:p>'


def _column_widths(cells: Cells) -> tuple[np.ndarray, float]:
    """Millimetres, and the size of type at which each column holds its longest word.

    The rest of the page goes to the longest cells.
    """

    def width(text: str, size: float) -> float:
        return 2.4 + sum(width_of(letter, size if letter.isascii() else 3.05) for letter in text)

    def longest_word(text: str, size: float) -> float:
        return max((width(word if word.isascii() else word[:4], size) for word in text.split()), default=6)

    least, wanted = [], []
    for header, numeric, *texts in zip(cells.headers, cells.numeric, *cells.rows, strict=True):
        distinct = {one_line(text) for text in texts}
        widest = [width(text, _TIMES) if numeric else longest_word(text, _TIMES) for text in distinct]
        least.append(min(max(longest_word(one_line(header), _ARIAL_BOLD), *widest), 32))
        wanted.append(
            max(
                least[-1],
                0.6 * width(one_line(header), _ARIAL_BOLD),
                *(width(text, _TIMES) for text in distinct),
            )
        )
    low, extra = np.array(least), np.array(wanted) - least
    # Short cells are satisfied first: only long ones should wrap.
    caps = np.linspace(0, extra.max() + 1, 200)
    fitting = caps[low.sum() + np.minimum(extra, caps[:, None]).sum(axis=1) <= TEXT_WIDTH]
    widths = low + np.minimum(extra, fitting.max(initial=0))
    size = _STYLES["Table Text"][0] * min(TEXT_WIDTH / low.sum(), 1) ** 1.2
    return widths * TEXT_WIDTH / widths.sum(), max(float(size), 6)


@cache
def _template(language: str) -> bytes:
    """An empty A4 document with the styles in use, in SimSun and SimHei beside Times and Arial."""
    document = docx.Document()
    styles = document.styles
    for name, (size, bold, colour, before, after) in _STYLES.items():
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.base_style = styles["Normal"] if name != "Normal" else None
        for inherited in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing | w:link"):
            inherited.getparent().remove(inherited)
        style.font.name = "Arial" if bold else "Times New Roman"
        style.font.size = Pt(size)
        style.font.bold = bold
        style.font.color.rgb = RGBColor.from_string(colour)
        style.element.rPr.rFonts.set(qn("w:eastAsia"), "SimHei" if bold else "SimSun")
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        spacing.line_spacing = 1.0 if size < 10 or name == "Figure" else 1.1
        if name in ("Title", "Subtitle", "Caption", "Figure", "Footer"):
            spacing.alignment = WD_ALIGN_PARAGRAPH.CENTER
    unused: Any
    for unused in styles.element.xpath("w:latentStyles | w:style[w:tblStylePr or w:type='character']"):
        styles.element.remove(unused)
    for spoken in styles.element.xpath("w:docDefaults//w:lang"):
        spoken.attrib.update({qn("w:val"): "en-GB", qn("w:eastAsia"): "zh-CN"})
    for setting in document.settings.element.xpath(".//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")
    for key, relation in list(document.part.rels.items()):
        if relation.reltype.endswith("stylesWithEffects"):
            del document.part.rels[key]
    section = document.sections[0]
    section.page_width, section.page_height = Mm(210), Mm(297)
    section.left_margin = section.right_margin = Mm((210 - TEXT_WIDTH) / 2)
    section.top_margin, section.bottom_margin = Mm(22), Mm(20)
    section.header_distance = section.footer_distance = Mm(11)
    section.footer.paragraphs[0]._p.append(parse_xml(_field("PAGE", "1")))
    properties = document.core_properties
    properties.author, properties.comments, properties.language = "GeoHazard", "", language
    properties.created = properties.modified = datetime.datetime(2000, 1, 1)
    with BytesIO() as file:
        document.save(file)
        return file.getvalue()
