"""A temporal convolutional network (TCN) as a scorer, trained and run with NumPy alone.

`network.py` has its layers and their gradients, `crops.py` the training batches, `adamw.py` the
optimiser, and `scorer.py` the settings and what a model stores.
"""
