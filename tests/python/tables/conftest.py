import pytest

from centroidal.support.options import among
from centroidal.tables.options import ReadOptions
from centroidal.tables.read import read_table
from centroidal.work import finish


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """`read(text_or_bytes, **options)`: the table of a file with that content."""
    folder = tmp_path_factory.mktemp("tables")

    def read_content(content, name="table.csv", **options):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return finish(read_table(folder / name, among(ReadOptions, options)))

    return read_content


@pytest.fixture(scope="session")
def column(read):
    """`column(cells, name, **options)`: those cells, beside a column of words."""

    def read_column(cells, name="x", mark="\t", **options):
        rows = [f"who{mark}{name}", *(f'p{i}{mark}"{cell}"' for i, cell in enumerate(cells))]
        return read("\n".join(rows), header_row=1, **options).columns[1]

    return read_column
