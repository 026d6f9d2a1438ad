"""The public data sets: their catalogue, downloading and parsing."""
