"""Speed against the peers, fixed costs and growth. Run `python -m benchmarks --help`."""
