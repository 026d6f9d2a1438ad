"""Recordings: sound, EEG, ECG and other sampled signals, in the files that their devices write.

`formats.py` opens a file as a `Recording`. `choosing.py` chooses a `Framing`, which says what an
item is, from the training recordings and their labels. `frames.py` computes the items a block at a
time, with the spectra of `spectrum.py`, and `reader.py` yields them as any other reader does.
"""
