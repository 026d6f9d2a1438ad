"""Readers that turn users' files into `Sequences`.

`read.py` is the entry point, and `formats.py` chooses the reader for a file's format. A table
passes through `header.py` and `rows.py`, which find its columns, `roles.py`, which decides what
each column is for, and `table_file.py`, which converts the cells.
"""
