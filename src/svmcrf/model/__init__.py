"""The steps from labelled sequences to a model, shared by every front."""
