"""How much one table may hold. Anything larger is refused before it is read."""

from centroidal.support.errors import check_limit

MAX_BYTES = 1 << 30
MAX_UNPACKED_BYTES = 1 << 30
MAX_REPEATED_BYTES = 1 << 28  # of text that a small file stores once and uses in many cells
MAX_CELLS = 150_000_000
MAX_WORKBOOK_CELLS = 40_000_000
MAX_COLUMNS = 16_384


def check_repeats(name: str, n_bytes: int) -> None:
    remedy = "Leave out or shorten its long cells."
    check_limit(name, n_bytes, MAX_REPEATED_BYTES, "bytes of repeated text", remedy)
