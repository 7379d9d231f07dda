"""The files that a segmentation can be taken away as."""

from collections.abc import Sequence
from typing import BinaryIO

from centroidal.segments.large import WholeLabelling
from centroidal.segments.model import CenterModel
from centroidal.segments.segmentation import Segmentation
from centroidal.support.options import Option
from centroidal.work import Work

TABLE_KINDS = ("csv", "tsv", "xlsx", "parquet")
KINDS = (*TABLE_KINDS, "model", "sql", "report")


SQL_DIALECT = Option(
    "sql_dialect",
    "choice",
    "sqlite",
    "The database that the SQL is for.",
    choices=("sqlite", "postgres", "mysql", "duckdb", "tsql", "bigquery", "snowflake"),
    label="SQL for",
)


def kinds_for(segmentation: Segmentation) -> list[str]:
    model = segmentation.model
    lacking = (
        ("model", "sql") if model is None else () if isinstance(model, CenterModel) else ("sql",)
    )
    too_long = ("xlsx", "parquet") if isinstance(segmentation.labelling, WholeLabelling) else ()
    return [kind for kind in KINDS if kind not in lacking + too_long]


def export(
    segmentation: Segmentation,
    kind: str,
    stream: BinaryIO,
    colors: Sequence[int] = (),
    sql_dialect: str = "sqlite",
) -> Work[None]:
    """Each writer is imported only when it is wanted, because start-up time counts."""
    if kind == "model":
        from centroidal.segments.exporting.model_file import model_json

        stream.write(model_json(segmentation.require_model()))
    elif kind == "sql":
        from centroidal.segments.exporting.sql import model_sql

        model, table = segmentation.require_model(), segmentation.labelling.table
        stream.write(model_sql(model, table, sql_dialect).encode())
    elif kind == "report":
        from centroidal.segments.exporting.report import report_html

        stream.write((yield from report_html(segmentation, colors)).encode())
    else:
        yield from segmentation.labelling.write(stream, kind)
