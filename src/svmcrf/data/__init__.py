"""Sequences, and the readers, data sets and splits that produce them."""
