"""Choosing the settings that were left at `auto`, on out-of-fold data."""
