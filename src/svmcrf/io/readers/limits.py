"""Limits on the size of input, which keep a wrong or damaged file from exhausting memory.

`docs/reference/data-formats.md` lists the same figures.
"""

from svmcrf.errors import require

LINE_CHARACTERS = 16_000_000
JSON_CHARACTERS = 500_000_000  # of a JSON file that is not one record per line
DOCUMENT_BYTES = 100_000_000  # of a text file that is one record
PREAMBLE_CHARACTERS = 16_000_000  # above a table's header
COLUMNS = 100_000  # of a table, a CoNLL file or an array
SPARSE_INDEX = 50_000_000
SEQUENCE_ITEMS = 10_000_000
VALUES = 1_000_000_000  # in memory at once: items times columns, or sparse entries
ARCHIVE_BYTES = 8_000_000_000  # an .npz or Parquet file, unpacked
WORKBOOK_BYTES = 1_000_000_000  # unpacked
WORKBOOK_ROWS = 1_048_576
WORKBOOK_CELLS = 50_000_000


def check_values(file: str, values: int) -> None:
    """Refuse data that has grown past `VALUES` while `file` was being read."""
    require(
        values <= VALUES,
        f"{file}: brings the data to over {VALUES:,} values; use fewer items or columns",
    )
