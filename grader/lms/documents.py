"""Writes plain text as a document, for a student who can only be sent a file of that kind."""
import io
import textwrap
import warnings
import zipfile
from collections.abc import Callable
from xml.sax.saxutils import escape

COLUMNS, ROWS = 90, 60  # Of an A4 page.
OOXML = "http://schemas.openxmlformats.org"


def _pdf(lines: list[str]) -> bytes:
    from matplotlib import rc_context  # Slow to load, and seldom needed.
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    rows = [row for line in lines for row in textwrap.wrap(line, COLUMNS) or [""]]
    stream = io.BytesIO()
    with (warnings.catch_warnings(), rc_context({"pdf.fonttype": 42}),
          PdfPages(stream, metadata={"CreationDate": None}) as pages):
        warnings.simplefilter("ignore")  # There is one for each letter that the font lacks.
        for start in range(0, len(rows), ROWS):
            page = Figure(figsize=(8.27, 11.69))
            page.text(0.08, 0.95, "\n".join(rows[start:start + ROWS]), family="monospace", size=9,
                      va="top", parse_math=False)
            pages.savefig(page)  # type: ignore[no-untyped-call, unused-ignore]
    return stream.getvalue()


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
