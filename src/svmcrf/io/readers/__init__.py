"""Readers that turn users' files into `Sequences`.

`read.py` is the entry point, and `formats.py` chooses the reader for a file's format. A table is
read by `table.py`, in four steps:

1. `table_layout.py` finds the separator, the columns' names and the first row of data. It uses
   `header_search.py` if the file has a header, and `headerless.py` if `--columns` gives the names.
2. `rows.py` cuts the rows into cells.
3. `roles.py` decides what each column is for.
4. `table_file.py` converts the cells to numbers, text and labels.
"""
