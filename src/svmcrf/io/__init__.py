"""Reading and writing data: readers for files, public data sets, and checks on what was read."""
