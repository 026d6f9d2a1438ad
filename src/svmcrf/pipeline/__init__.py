"""Parameters, cache keys, and one file-to-file module a stage."""
