"""The largest input that the readers take. `docs/data.md` lists the same figures."""

LINE_CHARACTERS = 16_000_000
COLUMNS = 100_000  # of a table, a CoNLL file or an array
SPARSE_INDEX = 50_000_000
SEQUENCE_ITEMS = 10_000_000
VALUES = 1_000_000_000  # in memory at once: items times columns, or sparse entries
ARCHIVE_BYTES = 8_000_000_000  # an .npz file, unpacked
