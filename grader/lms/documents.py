"""Writes plain text as a document, for a student who can only be sent a file of that kind."""
import io
import textwrap
import zipfile
from collections.abc import Callable
from html import escape

OOXML = "http://schemas.openxmlformats.org"
COLUMNS = 90  # Of an A4 page. Typst would let a longer word run off it.
# The text is an input, so none of it is read as markup. With no date, equal texts give equal files.
PDF_LAYOUT = b"""
#set document(date: none)
#set page(paper: "a4", margin: 1.7cm)
#show raw: set text(9pt)
#raw(sys.inputs.text, block: true)
"""


def _pdf(lines: list[str]) -> bytes:
    import typst  # Large, and seldom needed.

    text = "\n".join(textwrap.fill(line, COLUMNS) for line in lines)
    return typst.compile(PDF_LAYOUT, sys_inputs={"text": text})


def _docx(lines: list[str]) -> bytes:
    body = "".join(f'<p><r><t xml:space="preserve">{escape(line)}</t></r></p>' for line in lines)
    return _zipped({
        "[Content_Types].xml":
            f'<Types xmlns="{OOXML}/package/2006/content-types"><Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            '<Override PartName="/word/document.xml" ContentType="application/'
            'vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>',
        "_rels/.rels":
            f'<Relationships xmlns="{OOXML}/package/2006/relationships"><Relationship Id="main" '
            f'Type="{OOXML}/officeDocument/2006/relationships/officeDocument" '
            'Target="word/document.xml"/></Relationships>',
        "word/document.xml":
            f'<document xmlns="{OOXML}/wordprocessingml/2006/main"><body>{body}</body></document>'})


def _rtf(lines: list[str]) -> bytes:
    """Each UTF-16 unit is written as its number, so nothing needs escaping."""
    body = "\\par\n".join("".join(f"\\u{unit}?" for unit in memoryview(line.encode("utf-16"))
                                  .cast("h")[1:]) for line in lines)
    return f"{{\\rtf1\\ansi\n{body}}}".encode()


def _zipped(files: dict[str, str]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return stream.getvalue()


WRITERS: dict[str, Callable[[list[str]], bytes]] = {
    ".pdf": _pdf, ".docx": _docx, ".rtf": _rtf, ".doc": _rtf}  # Word opens RTF under either name.
