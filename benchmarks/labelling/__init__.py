"""The study `labelling`: what `svmcrf suggest` saves, beside a random choice."""
