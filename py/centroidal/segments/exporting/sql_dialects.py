"""What databases do differently. SQLGlot writes whatever they only spell differently."""

import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass

import sqlglot
from sqlglot import exp

_NUMERAL = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{{1,2}})?$"
_MOMENT = "^[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}([ T][0-9]{{2}}:[0-9]{{2}}(:[0-9]{{2}}([.][0-9]+)?)?)?$"
_UNUSUAL = "[^a-z0-9 _/&-]"


@dataclass(frozen=True)
class Dialect:
    """The fields are SQL in that dialect, with {0} for their argument."""

    name: str
    is_text: str  # by the type that the cell is stored in
    number: str  # of a text, or NULL
    days: str  # since 1970, of a text in ISO form, or NULL
    has_unusual: str  # letters, whose case and width databases fold in their own ways
    exact: str = "{0}"  # a text that compares by its letters, accents included
    # A subquery in FROM may use the outer row. Otherwise each term is repeated where it is needed.
    names_terms: bool = True
    sorts_centers: bool = True  # such a subquery may also be joined, sorted and cut
    longest: int = 1 << 28  # statement, in characters

    def sql(self, template: str, *terms: str) -> str:
        """A template in DuckDB's dialect, with {0}, {1} and so on, in this one."""
        return _transpiled(template, self.name).format(*terms)

    def column(self, name: str) -> str:
        return exp.to_identifier(name, quoted=True).sql(self.name)

    def text(self, text: str) -> str:
        literal = exp.National(this=text) if self.name == "tsql" else exp.Literal.string(text)
        return literal.sql(self.name)

    def texts(self, texts: Iterable[str]) -> str:
        return ", ".join(map(self.text, sorted(texts)))


@functools.cache
def _transpiled(template: str, dialect: str) -> str:
    named = re.sub(r"\{(\d)\}", r"term\1", template)
    return re.sub(r"term(\d)", r"{\1}", sqlglot.transpile(named, "duckdb", dialect)[0])


DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect(
            "sqlite",
            "TYPEOF({0}) = 'text'",
            # CAST alone would take any text for 0. A comparison converts only whole numerals.
            "CASE WHEN CAST({0} AS REAL) = {0} THEN CAST({0} AS REAL) END",
            "CASE WHEN DATE(SUBSTR({0}, 1, 10), '+0 days') = SUBSTR({0}, 1, 10) "
            "THEN JULIANDAY({0}) - 2440587.5 END",
            f"{{0}} GLOB '*{_UNUSUAL}*'",
        ),
        Dialect(
            "postgres",
            "CAST(PG_TYPEOF({0}) AS TEXT) IN ('text', 'character varying', 'character')",
            f"CASE WHEN {{0}} ~ '{_NUMERAL}' THEN CAST({{0}} AS DOUBLE PRECISION) END",
            f"CASE WHEN {{0}} ~ '{_MOMENT}' "
            "THEN CAST(EXTRACT(EPOCH FROM CAST({0} AS TIMESTAMP)) AS DOUBLE PRECISION) / 86400 END",
            f"{{0}} ~ '{_UNUSUAL}'",
        ),
        Dialect(
            "mysql",
            "CHARSET({0}) <> 'binary'",
            f"CASE WHEN {{0}} REGEXP '{_NUMERAL}' THEN CAST({{0}} AS DOUBLE) END",
            f"CASE WHEN {{0}} REGEXP '{_MOMENT}' "
            "THEN TIMESTAMPDIFF(MICROSECOND, '1970-01-01', {0}) / 864e8 END",
            f"{{0}} REGEXP '{_UNUSUAL}'",
            exact="CONVERT({0} USING utf8mb4) COLLATE utf8mb4_bin",
            names_terms=False,
            sorts_centers=False,
            longest=16_000_000,
        ),
        Dialect(
            "duckdb",
            "TYPEOF({0}) = 'VARCHAR'",
            f"CASE WHEN REGEXP_MATCHES({{0}}, '{_NUMERAL}') THEN TRY_CAST({{0}} AS DOUBLE) END",
            f"CASE WHEN REGEXP_MATCHES({{0}}, '{_MOMENT}') "
            "THEN EPOCH(TRY_CAST({0} AS TIMESTAMP)) / 86400 END",
            f"REGEXP_MATCHES({{0}}, '{_UNUSUAL}')",
        ),
        Dialect(
            "tsql",
            "CAST(SQL_VARIANT_PROPERTY({0}, 'BaseType') AS VARCHAR(20)) LIKE '%char'",
            "CASE WHEN {0} LIKE '%[0-9]%' THEN TRY_CAST({0} AS FLOAT) END",
            "DATEDIFF_BIG(MILLISECOND, '1970-01-01', TRY_CAST({0} AS DATETIME2)) / 864e5",
            "{0} LIKE '%[^-a-z0-9 _/&]%'",
            exact="CAST({0} AS NVARCHAR(4000)) COLLATE Latin1_General_BIN2",
        ),
        Dialect(
            "bigquery",
            "TYPEOF({0}) = 'STRING'",
            f"CASE WHEN REGEXP_CONTAINS({{0}}, '{_NUMERAL}') THEN SAFE_CAST({{0}} AS FLOAT64) END",
            "UNIX_MICROS(SAFE_CAST({0} AS TIMESTAMP)) / 864e8",
            f"REGEXP_CONTAINS({{0}}, '{_UNUSUAL}')",
            sorts_centers=False,
            longest=1_000_000,
        ),
        Dialect(
            "snowflake",
            "TYPEOF(TO_VARIANT({0})) = 'VARCHAR'",
            f"CASE WHEN REGEXP_LIKE({{0}}, '{_NUMERAL}') THEN TRY_CAST({{0}} AS DOUBLE) END",
            f"CASE WHEN REGEXP_LIKE({{0}}, '{_MOMENT}') "
            "THEN DATE_PART(EPOCH_MILLISECOND, TRY_CAST({0} AS TIMESTAMP_NTZ)) / 864e5 END",
            f"REGEXP_LIKE({{0}}, '.*{_UNUSUAL}.*', 's')",
            names_terms=False,
            sorts_centers=False,
            longest=1_000_000,
        ),
    )
}
