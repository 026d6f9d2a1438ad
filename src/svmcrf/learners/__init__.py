"""The second stage: ways to fit a chain's weights."""
