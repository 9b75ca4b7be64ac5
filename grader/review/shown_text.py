"""What a page can show of a student's file, which for some documents is nothing."""
import html
import io
import re
import zipfile
from contextlib import suppress
from pathlib import PurePosixPath

from grader.lms.text import decoded
from grader.read.entries import DAMAGE
from grader.read.essays import is_document

SHOWN_BYTES = 200_000  # Of one file.
XML_BYTES = 5_000_000
BODIES = {".docx": "word/document.xml", ".odt": "content.xml"}


def text_of(name: str, content: bytes) -> str:
    if is_document(name):
        return _document_text(PurePosixPath(name).suffix, content)[:SHOWN_BYTES]
    text = (content[:SHOWN_BYTES].decode(errors="replace") if name.endswith(".py")
            else decoded(content)[:SHOWN_BYTES])
    text, rest = text.replace("\r\n", "\n").replace("\r", "\n"), len(content) - SHOWN_BYTES
    return f"{text}\n[and {rest:,} bytes more]" if rest > 0 else text


def _document_text(suffix: str, content: bytes) -> str:
    with suppress(*DAMAGE, KeyError), zipfile.ZipFile(io.BytesIO(content)) as archive:
        with archive.open(BODIES[suffix]) as stream:
            xml = stream.read(XML_BYTES).decode(errors="replace")
        xml = re.sub(r"</(?:w:p|text:[ph])>|<w:br/>", "\n\n", xml)
        return html.unescape(re.sub(r"<[^<>]*>", "", xml)).strip()
    return ""
