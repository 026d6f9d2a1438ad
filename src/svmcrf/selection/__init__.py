"""The training plan, and the search that chooses a model's open settings, stage by stage.

`plan.py` orders the steps. `first_stage.py` chooses the view and the scorer, and keeps the winner's
out-of-fold scores. `chain.py` then chooses the second stage on those scores. Both compare their
candidates with `search.py`, on the folds of `validation.py`. `listed.py` chooses among the values
that a user lists under `select`.
"""
