"""Active learning: choose what to label next from a pool of unlabelled data, for `suggest`.

`uncertainty.py` measures how unsure a model is of each item, and `choosers.py` picks from those
figures within a budget. For the command line, `pool.py` streams the files, and `records.py` (text)
or `stretches.py` (recordings) gives what was picked in a form that can be corrected and trained on.
`in_memory.py` does the same for the estimators.
"""
