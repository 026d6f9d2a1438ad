"""Inference on label chains: compiled kernels that see only potentials."""
