"""From a text file's bytes to UTF-8."""

import codecs
from collections.abc import Callable

import numpy as np

from centroidal.errors import InputError

# Those that people really save, each with a head start on charset-normalizer's measure of mess.
# Text that is valid Unicode is hardly ever anything else.
ENCODINGS = {
    "utf_8": 3,
    "utf_16": 3,
    "cp1252": 0.05,
    "cp1251": 0,
    "gb18030": 0,
    "cp932": 0,
    "cp949": -0.05,  # it decodes most Japanese too, as clean nonsense
    "utf_16_le": 0,
    "utf_16_be": 0,
}
_JUDGED_BYTES = 1 << 16


def _telling_lines(raw: np.ndarray) -> bytes:
    """Whole lines from the first that is not ASCII on, cut at even places for UTF-16's sake."""
    blocks = range(0, len(raw), _JUDGED_BYTES)
    block = next((start for start in blocks if raw[start : start + _JUDGED_BYTES].max() > 127), 0)
    text = raw[block : block + 2 * _JUDGED_BYTES].tobytes()
    first = int(np.argmax(raw[block : block + _JUDGED_BYTES] > 127)) if text else 0
    start = (text.rfind(b"\n", 0, first) + 1) & ~1
    stop = max(text.find(end, start + _JUDGED_BYTES // 2) for end in (b"\n", b"\r"))
    return text[start : (stop + 1) & ~1 if stop > 0 else None]


def find_encoding(name: str, raw: np.ndarray, chosen: str | None) -> str:
    if chosen:
        try:
            "".encode(chosen)
        except (LookupError, ValueError):
            raise InputError(f"There is no encoding {chosen!r}. Try utf-8 or cp1252.") from None
        return codecs.lookup(chosen).name
    from charset_normalizer import from_bytes

    matches = from_bytes(
        _telling_lines(raw), cp_isolation=list(ENCODINGS), threshold=2.5, preemptive_behaviour=False
    )
    mess = {same: match.chaos for match in matches for same in match.could_be_from_charset}
    usable = [encoding for encoding in ENCODINGS if encoding in mess]
    if not usable:
        raise InputError(
            f"{name} is not text in a usual encoding, and no workbook. Save it as CSV in UTF-8, "
            "or give its encoding (--encoding)."
        )
    return codecs.lookup(min(usable, key=lambda each: mess[each] - ENCODINGS[each])).name


def recoder(name: str, encoding: str) -> Callable[[memoryview], bytes]:
    """Turns the blocks of a file, in turn, into UTF-8."""
    decoder = codecs.getincrementaldecoder(encoding)()

    def recode(block: memoryview) -> bytes:
        try:
            return decoder.decode(bytes(block)).encode()
        except UnicodeError as error:
            raise InputError(
                f"{name} is not {encoding} text ({error}). Choose another encoding (--encoding)."
            ) from None

    return recode
