"""Label chains: their layout, their lattices of potentials, and inference on those."""
