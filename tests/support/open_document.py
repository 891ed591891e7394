"""Small .ods files."""

import io
import zipfile
from xml.sax.saxutils import escape

# LibreOffice fills a sheet up to its edges with empty cells.
MARGIN = '<table:table-cell table:number-columns-repeated="16000"/>'
FOOT = f'<table:table-row table:number-rows-repeated="1048000">{MARGIN}</table:table-row>'


def ods_of(rows_xml):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Grades">{rows_xml}{FOOT}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return buffer.getvalue()


def as_ods(rows):
    def cell(value):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        text = f"<text:p>{escape(str(value))}</text:p>"
        return f"<table:table-cell office:value-type={kind}>{text}</table:table-cell>"

    cells = ("".join(map(cell, row)) for row in rows)
    return ods_of("".join(f"<table:table-row>{each}{MARGIN}</table:table-row>" for each in cells))
