"""The functions of the steps that `model/steps.py` declares.

A job's cache key hashes all the code that its step's module imports. So steps that run different
code stay in separate modules, however small: editing a learner must not rerun the first stage.
"""
