"""From inputs and scores to attributes, and from attributes to blocks of weights."""
