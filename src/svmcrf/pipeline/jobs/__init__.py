"""The code of the jobs that `store.KINDS` lists.

A job's key hashes every module that its own module imports. So jobs with different dependencies
stay in separate modules, however small: editing a learner must not rerun the first stage.
"""
