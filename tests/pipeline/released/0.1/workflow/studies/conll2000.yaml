title: CoNLL-2000 chunking
description: >-
  A CRF with the usual word and part-of-speech templates, on the shared task's own training and test sets.
  The published figure is from the README of Bottou's CRFSGD, with the same templates, cutoff and sigma.
metrics: [span_f1, accuracy_per_char]

runs:
  - data.name: conll2000
    split.protocol: given
    features.set: chain
    features.template: workflow/templates/chunking.txt
    features.min_count: 3
    crf.sigma: 1.0
    published: {span_f1: 0.9374}
