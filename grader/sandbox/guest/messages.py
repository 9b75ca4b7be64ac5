"""All that crosses the pipe between the grader and a sandbox, as typed MessagePack."""
import struct
from collections.abc import Sequence
from typing import IO, Any

import msgspec
from msgspec import Struct

HEADER = struct.Struct("<4sI")  # A mark that shows stray output for what it is, then the length.
NUMBER = struct.Struct("<q")  # All that the grader and a fork server say to each other.
MARK = b"\xc1slm"
LARGE_INT, ODD_TEXT = 1, 2  # MessagePack has no integer past 64 bits, and no lone surrogate.


class Place(Struct, frozen=True, array_like=True):
    file: str
    line: int
    function: str


class Loop(Place, frozen=True, array_like=True):
    kind: str  # "while", "for", or "function" for the whole of one.


class Ran(Place, frozen=True, array_like=True):
    """A line that has run."""

    then: int  # The next line to run in that call. For the last, see tracer.py.


class Raised(Struct, kw_only=True):
    """An exception, with the last line of the student's on its way."""

    kinds: list[str] = []  # The exception's class, then its bases.
    text: str = ""
    errno: int = 0
    file: str = ""
    line: int = 0
    function: str = ""
    calls: list[Place] = []  # The student's own frames, outermost first, without repeats.


class Message(Struct, tag=True, array_like=True):
    pass


class Start(Message):
    folder: str
    observers: str = ""  # The path of a file to load, if there is one.
    libraries: Sequence[str] = ()
    is_shared: bool = False  # Whether a second sandbox may be given the same folder.
    starts_programs: bool = False
    check_files: Sequence[str] = ()  # Those of its files that are not the student's.


class Ready(Message):
    pid: int
    root: int  # The process from which all its programs descend, or 0 if it can start none.
    lacks: list[str]
    changes_user: bool
    observers: list[str]


class Call(Message):
    """Asks one of the grader's own functions, as "module:name", for plain data."""

    function: str
    args: list[Any]
    announces: bool = False  # Whether it takes a further argument, with which to send events.


class Event(Message):
    body: Any


class Loops(Message):
    """The answer to a signal that asks where the call under way is."""

    loops: list[Loop]


class Result(Message):
    value: Any = None
    raised: Raised | None = None


class Update(Message):
    """What both sides of a link tell each other with every message. See link/ends.py."""

    changed: list[Any]
    released: list[int]
    printed: str
    errors: str


class Request(Message):
    """Asks the sandbox for an operation on its objects. The judge never answers one."""

    operation: str
    operands: list[Any]
    update: Update


class Reply(Message):
    value: Any  # The exception, if one was raised.
    update: Update
    raised: Raised | None = None


class TooLargeError(ValueError):
    pass


class Channel:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes], max_bytes: int = 2 ** 32) -> None:
        self._incoming, self._outgoing, self._max_bytes = incoming, outgoing, max_bytes
        self._encoder = msgspec.msgpack.Encoder(enc_hook=_plain)
        self._decoder: msgspec.msgpack.Decoder[Message] = msgspec.msgpack.Decoder(
            Start | Ready | Call | Event | Loops | Result | Request | Reply, ext_hook=_unescape)

    def pack(self, message: Message) -> bytes:
        try:
            body = self._encoder.encode(message)
        except (OverflowError, UnicodeEncodeError):
            body = self._encoder.encode(_escape(
                msgspec.to_builtins(message, builtin_types=[bytes], enc_hook=_plain)))
        return HEADER.pack(MARK, len(body)) + body

    def write(self, packed: bytes) -> None:
        self._outgoing.write(packed)
        self._outgoing.flush()

    def close(self) -> None:
        self._incoming.close()
        self._outgoing.close()

    def read(self) -> bytes | None:
        """Return the next message's bytes, or None if the other side has gone."""
        header = self._incoming.read(HEADER.size)
        if len(header) < HEADER.size:
            return None
        mark, size = HEADER.unpack(header)
        if mark != MARK:
            raise ValueError("not a message")
        if size > self._max_bytes:
            raise TooLargeError
        body = self._incoming.read(size)
        return body if len(body) == size else None

    def unpack(self, body: bytes) -> Message:
        try:
            return self._decoder.decode(body)
        except msgspec.ValidationError:  # An escaped value stood where a type is declared.
            message: Message = msgspec.convert(
                msgspec.msgpack.decode(body, ext_hook=_unescape), self._decoder.type,
                builtin_types=[bytes])
            return message


def _plain(value: Any) -> Any:
    """Return the plain value of a NumPy number, or of a student's kind of text."""
    return value.item() if hasattr(value, "item") else str(value)


def _escape(value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return [_escape(item) for item in value]
    if isinstance(value, dict):
        return {key: _escape(item) for key, item in value.items()}
    if isinstance(value, int) and value.bit_length() > 63:
        return msgspec.msgpack.Ext(LARGE_INT, b"%x" % value)
    if isinstance(value, str) and not value.isascii():
        return msgspec.msgpack.Ext(ODD_TEXT, value.encode(errors="surrogatepass"))
    return value


def _unescape(kind: int, body: memoryview) -> int | str:
    return int(bytes(body), 16) if kind == LARGE_INT else str(body, errors="surrogatepass")
