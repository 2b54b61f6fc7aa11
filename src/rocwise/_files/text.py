"""A text file as blocks of whole lines in UTF-8."""

import codecs
from collections.abc import Iterator
from contextlib import suppress

from rocwise._core.errors import InputError
from rocwise._files import limits
from rocwise._files.messages import option
from rocwise._files.sources import File

BLOCK_BYTES = 4 << 20
BOM = codecs.BOM_UTF8
# What spreadsheets and databases write. A few labels tell little, so ties go to the earlier one.
_ENCODINGS = [
    *("utf_32", "utf_16", "cp1252", "cp1250", "cp1251"),
    *("cp932", "gb18030", "cp949", "cp950", "utf_16_le", "utf_16_be"),
]


class Text:
    """Iterates over blocks. `encoding` is None for as long as all has been ASCII."""

    def __init__(self, file: File, encoding: str | None) -> None:
        self.file, self.encoding = file, encoding
        try:
            "a".encode(encoding or "utf-8")
        except LookupError:
            raise InputError(f"The encoding {encoding!r} is not known. Try 'cp1252'.") from None

    def __iter__(self) -> Iterator[bytes]:
        rest, ending = b"", b"\n"
        for chunk in self._chunks():
            end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
            if len(rest) + (end or len(chunk)) > limits.ROW_BYTES + BLOCK_BYTES:
                raise self.file.error(
                    f"a line is longer than the limit of {limits.ROW_BYTES >> 20} MB. "
                    "Save the table with one row a line."
                )
            if end:
                ending = b"\r\n" if chunk.endswith(b"\r\n", 0, end) else chunk[end - 1 : end]
                yield b"".join([rest, memoryview(chunk)[:end]])
                rest = b""
            rest += chunk[end:]
        if rest:
            yield rest if rest.endswith(b"\r") else rest + ending

    def _chunks(self) -> Iterator[bytes]:
        decoder = None
        with self.file.open() as stream:
            try:
                while chunk := stream.read(BLOCK_BYTES):
                    if self.encoding is None and (not chunk.isascii() or _is_wide(chunk)):
                        # End on a whole line, and so on a whole character.
                        chunk += b"" if _is_wide(chunk) else stream.readline(BLOCK_BYTES)
                        self.encoding = self._detect(chunk)
                    if self.encoding:
                        decoder = decoder or codecs.getincrementaldecoder(self.encoding)()
                        chunk = decoder.decode(chunk).encode()
                    yield chunk
                if decoder:
                    decoder.decode(b"", final=True)
            except UnicodeError:
                raise self._not_text(f"part of it is not {self.encoding} text") from None

    def _detect(self, chunk: bytes) -> str:
        if not _is_wide(chunk):
            with suppress(UnicodeError):
                # A chunk may end inside a character, but a file may not.
                codecs.getincrementaldecoder("utf-8")().decode(chunk, len(chunk) < BLOCK_BYTES)
                return "utf-8"
            # Rows of digits say nothing about the encoding.
            chunk = b"\n".join([line for line in chunk.splitlines() if not line.isascii()][:1000])
        from charset_normalizer import from_bytes

        matches = from_bytes(chunk, cp_isolation=_ENCODINGS, threshold=1.0)
        if not matches:
            raise self._not_text("it is not text in a common encoding, nor Parquet or a workbook")
        return min(matches, key=lambda fit: (fit.chaos, _ENCODINGS.index(fit.encoding))).encoding

    def _not_text(self, problem: str) -> InputError:
        remedy = f"Save it as UTF-8 CSV, or name its encoding, as in {option('encoding', 'cp1252')}"
        return self.file.error(f"{problem}. {remedy}.")


def _is_wide(chunk: bytes) -> bool:
    """Whether this may be UTF-16 or UTF-32, where a line feed is more than one byte."""
    return chunk.startswith((b"\xff\xfe", b"\xfe\xff")) or chunk.count(0, 0, 64) > 3
