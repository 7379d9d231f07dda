def test_numerals_round_as_float_does_in_webassembly(runtime):
    assert runtime.python("""
import numpy as np
from centroidal.tables.grid import split_text
from centroidal.tables.inference.numerals import read_plain
from centroidal.work import finish

rng = np.random.default_rng(0)
numbers = (rng.normal(size=5000) * 10.0 ** rng.integers(-30, 12, 5000)).tolist()
rows = [(repr(x), f"{x % 1000 - 500:.2f}", f"{x:.18e}") for x in numbers]
grid = split_text("\\r\\n".join(map(";".join, rows)).encode(), ord(";"))
finish(read_plain(grid, [0, 1, 2]))[0].T.tolist() == [list(map(float, row)) for row in rows]
""")
