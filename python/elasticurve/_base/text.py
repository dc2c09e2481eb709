"""Text decoding, and parse errors."""

import gzip
import io
import math
import unicodedata
import zlib
from pathlib import Path
from typing import override

from .optional import import_optional

# Over ten million rows of coordinates.
MAX_FILE_BYTES = 500_000_000
_MAX_EXCERPT_LENGTH = 40
_BLOCK_SIZE = 1 << 20
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


def read_lines(path: Path, encoding: str | None) -> list[str]:
    return read_utf8(path, encoding).decode().split("\n")


def read_utf8(path: Path, encoding: str | None) -> bytes:
    """The file's text, decompressed if it ends in .gz, in the form of ``normalize_text``."""
    data = normalize_text(_decode_bytes(_read_bytes(path), encoding, path))
    if (index := data.find(b"\0")) >= 0:
        line = data.count(b"\n", 0, index) + 1
        raise ParseError(path, line, "this is not plain text; if it is UTF-16, specify encoding=")
    return data


def normalize_text(text: str) -> bytes:
    """UTF-8 in normal form C, with LF line ends, and without no-break spaces."""
    output, start = io.BytesIO(), int(text.startswith("\ufeff"))
    while start < len(text):  # In blocks, because each step copies its input.
        stop = text.find("\n", start + _BLOCK_SIZE) + 1 or len(text)
        block = unicodedata.normalize("NFC", text[start:stop])
        block = block.replace("\N{NO-BREAK SPACE}", " ").replace("\N{NARROW NO-BREAK SPACE}", " ")
        if "\r" in block:
            block = block.replace("\r\n", "\n").replace("\r", "\n")
        output.write(block.encode())
        start = stop
    return output.getvalue()


def check_file_size(path: Path, byte_count: int) -> None:
    if byte_count > MAX_FILE_BYTES:
        raise ValueError(
            f"{path}: the uncompressed size exceeds the limit of {MAX_FILE_BYTES:,} bytes; "
            "split the file, or use .npy"
        )


def _read_bytes(path: Path) -> bytes:
    check_file_size(path, path.stat().st_size)
    data = _decompress_file(path) if path.suffix.lower() == ".gz" else path.read_bytes()
    if not data:
        raise ParseError(path, 1, "the file is empty")
    return data


def _decompress_file(path: Path) -> bytes:
    output = io.BytesIO()
    try:
        with gzip.open(path) as file:
            while block := file.read(_BLOCK_SIZE):
                check_file_size(path, output.tell() + len(block))
                output.write(block)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path}: invalid gzip data: {error}") from error
    return output.getvalue()


def _decode_bytes(data: bytes, encoding: str | None, path: Path) -> str:
    if encoding:
        return data.decode(encoding)
    # Numeric tables are not prose. With its statistics of prose disabled, the library selects by
    # byte-order mark and validity; with them, it decodes short UTF-8 tables as Windows-1252.
    matches = import_optional("charset_normalizer", "files").from_bytes(
        data, 1, 1, math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    if (match := matches.best()) is None:
        raise ValueError(f"{path}: the text encoding is unknown; specify encoding=")
    return str(match)


class ParseError(ValueError):
    """Invalid content at a line, counted from 1, of the file or table ``origin``."""

    def __init__(self, origin: object, line: int, cause: str) -> None:
        super().__init__(origin, line, cause)

    @override
    def __str__(self) -> str:
        return "{}, line {}: {}".format(*self.args)


def quote_excerpt(text: str) -> str:
    return repr(text if len(text) <= _MAX_EXCERPT_LENGTH else text[:_MAX_EXCERPT_LENGTH] + "...")
