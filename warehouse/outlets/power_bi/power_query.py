"""The queries, in M, that load the exported files."""

import re
from collections.abc import Sequence

from warehouse.outlets.power_bi.contract import POINTER
from warehouse.outlets.power_bi.data import RELEASES
from warehouse.outlets.power_bi.tables import Column

# The column in which each table says which export it was loaded from.
ORIGIN = "exported_from"
# The one data source. Files are reached by navigating it, since the service cannot refresh a computed path.
_SOURCE = "Folder.Contents(ExportFolder)"
_MANIFEST = f'Json.Document(Root{{[Name = "{POINTER}"]}}[Content])'
_TYPES = {
    r"boolean": ("boolean", "type logical"),
    r"(tiny|small|big)int|integer": ("int64", "Int64.Type"),
    # Power BI's fixed decimal has four places.
    r"decimal\(\d+, ?[0-4]\)": ("decimal", "Currency.Type"),
    r"double|float|hugeint|decimal.*": ("double", "type number"),
    r"date": ("dateTime", "type date"),
    r"timestamp": ("dateTime", "type datetime"),
    r".*": ("string", "type text"),
}

READ_TABLE = f"""(Root as table, TableName as text, Types as list) as table =>
let
    Manifest = {_MANIFEST},
    Files = Root{{[Name = "{RELEASES}"]}}[Content]{{[Name = Manifest[folder]]}}[Content],
    FileName = Record.Field(Manifest[tables], TableName)[file],
    Bytes = Files{{[Name = FileName]}}[Content],
    Cells = Csv.Document(Bytes, [Delimiter = ",", Encoding = 65001, QuoteStyle = QuoteStyle.Csv]),
    // The export puts an apostrophe before text that a spreadsheet would run.
    Plain = (Cell) => if Cell = "" then null else if Text.StartsWith(Cell, "'") then Text.Range(Cell, 1) else Cell,
    FromCsv = Table.TransformColumns(Table.PromoteHeaders(Cells), {{}}, Plain),
    Rows = if Manifest[format] = "csv" then FromCsv else Parquet.Document(Bytes),
    Chosen = Table.SelectColumns(Rows, List.Transform(Types, each _{{0}})),
    Typed = Table.TransformColumnTypes(Chosen, Types, "en-US")
in
    Table.AddColumn(Typed, "{ORIGIN}", each Manifest[folder], type text)"""

READ_MANIFEST = f"""let
    Root = {_SOURCE},
    Manifest = {_MANIFEST}
in
    #table(
        type table [release = Int64.Type, published_at = text, generated_data = logical, {ORIGIN} = text],
        {{{{Manifest[release], Manifest[published_at], Manifest[generated_data], Manifest[folder]}}}}
    )"""


def types_of(column: Column) -> tuple[str, str]:
    """In the model, and in M."""
    return next(types for pattern, types in _TYPES.items() if re.fullmatch(pattern, column.sql_type))


def text(value: str) -> str:
    escaped = value.replace('"', '""').replace("#(", "#(#)(")
    return '"' + re.sub(r"[\x00-\x1f\x7f\x85\u2028\u2029]", lambda found: f"#({ord(found[0]):04X})", escaped) + '"'


def parameter(value: str) -> str:
    return f'{text(value)} meta [IsParameterQuery = true, Type = "Text", IsParameterQueryRequired = true]'


def query(table: str, columns: Sequence[Column], *, distinct: bool) -> str:
    types = ",\n".join(f"        {{{text(column.name)}, {types_of(column)[1]}}}" for column in columns)
    result = "Table.Distinct(Rows)" if distinct else "Rows"
    return (
        f"let\n    Root = {_SOURCE},\n    Rows = ReadTable(Root, {text(table)}, {{\n{types}\n    }})\nin\n    {result}"
    )
