title: Where free support vectors fall
description: >-
  A free support vector scores 1 or -1, the very edge of a bin. Bins are 0.3% wider than
  `discretize.width`, which puts these items on the inner side. A width of 0.997 undoes that and
  leaves it to the solver's rounding, as in the paper; 0.99 puts them on the outer side.
  `selected` lets each fold choose among the three on validation words.
metrics: [accuracy_per_char]

base:
  features.set: hoefel-345

runs:
  - matrix:
      kernel:
        - {svm.kernel: quadratic, dataset: ocr-quadratic, published: {accuracy_per_char: .8214}}
        - {svm.kernel: cubic, dataset: ocr-cubic, published: {accuracy_per_char: .8088}}
    runs:
      - {method: inner}
      - {method: rounding decides, discretize.width: 0.997009}
  - svm.kernel: quadratic
    dataset: ocr-quadratic
    runs:
      - {method: outer, discretize.width: 0.99}
      - {method: selected, discretize.width: {select: [0.99, 0.997009, 1]}}
