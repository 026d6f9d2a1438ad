"""Label tracks: labelled intervals in time, as annotation tools save them.

`formats.py` reads a file into a `Track`, `pairing.py` finds each interval's recording, `timing.py`
brings intervals and items onto one scale, and `alignment.py` labels the items. `writing.py` writes
predicted segments in the same formats.
"""
