"""From a text file's bytes to UTF-8."""

import codecs
from collections.abc import Callable

import numpy as np

from centroidal.support.errors import InputError, Note

_BLOCK_BYTES = 1 << 16
# What people save today. Left open, the detector takes euro signs for DOS Hebrew.
_ENCODINGS = (
    "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 "
    "cp1256 cp1257 cp874 mac-roman gb18030 big5hkscs cp932 cp949 euc_jis_2004"
)


def find_encoding(name: str, raw: np.ndarray, chosen: str | None) -> str:
    if chosen:
        try:
            "".encode(chosen)
        except (LookupError, ValueError):
            raise InputError(f"There is no encoding {chosen!r}. Try utf-8 or cp1252.") from None
        return codecs.lookup(chosen).name
    # The detector reads only the start of what it is given, and ASCII tells it nothing.
    start = 0
    while raw[start : start + _BLOCK_BYTES].view(np.int8).min(initial=1) > 0:
        if (start := start + _BLOCK_BYTES) >= len(raw):
            return "utf-8"
    import chardet

    text = raw[start : start + chardet.DEFAULT_MAX_BYTES + 1].tobytes()
    found = chardet.detect(text, include_encodings=_ENCODINGS.split(), compat_names=False)[
        "encoding"
    ]
    if not found:
        raise InputError(
            f"{name} is not text in a usual encoding, and no workbook. Save it as CSV in UTF-8, "
            "or give its encoding.",
            "encoding",
        )
    return codecs.lookup(found).name.removesuffix("-sig")


def is_legacy(encoding: str | None) -> bool:
    """Such encodings share their bytes, so that which one a file has is never more than a guess."""
    return encoding is not None and not encoding.startswith("utf")


def encoding_notes(encoding: str, chosen: str | None) -> tuple[str, ...]:
    note = Note(
        f"The text was taken for {encoding}. If letters look wrong, choose another.", "encoding"
    )
    return (note,) if is_legacy(encoding) and not chosen else ()


def recoder(name: str, encoding: str) -> Callable[[memoryview], bytes]:
    """Turns the blocks of a file, in turn, into UTF-8."""
    decoder = codecs.getincrementaldecoder(encoding)()

    def recode(block: memoryview) -> bytes:
        try:
            return decoder.decode(bytes(block)).encode()
        except UnicodeError as error:
            raise InputError(
                f"{name} is not {encoding} text ({error}). Choose another encoding.", "encoding"
            ) from None

    return recode
