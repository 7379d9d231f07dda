"""From a text file's bytes to UTF-8."""

import codecs
import math
from collections.abc import Callable

import numpy as np

from centroidal.support.errors import InputError, Note

# Those that people really save, each with a head start on charset-normalizer's measure of mess.
# Its own ranking takes prices in euros for Cyrillic, and some valid UTF-8 for Korean.
ENCODINGS = {
    "utf_8": math.inf,
    "utf_16": 3,
    "cp1252": 0.05,
    "cp1251": 0,
    "gb18030": 0,
    "cp932": 0,
    "cp949": -0.05,  # it decodes most Japanese too, as clean nonsense
    "utf_16_le": 0,
    "utf_16_be": 0,
}
_MOST_MESS = 2.5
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
        _telling_lines(raw),
        cp_isolation=list(ENCODINGS),
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    mess = {same: match.chaos for match in matches for same in match.could_be_from_charset}
    scores = {each: mess[each] - lead for each, lead in ENCODINGS.items() if each in mess}
    if min(scores.values(), default=_MOST_MESS) >= _MOST_MESS:
        raise InputError(
            f"{name} is not text in a usual encoding, and no workbook. Save it as CSV in UTF-8, "
            "or give its encoding.",
            "encoding",
        )
    return codecs.lookup(min(scores, key=scores.__getitem__)).name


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
