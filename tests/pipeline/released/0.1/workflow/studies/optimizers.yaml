title: Stochastic gradient and L-BFGS
description: >-
  Hoefel and Elkan say that stochastic gradient reaches the accuracy of L-BFGS in a tenth of the time.
  Here each runs to its own stopping criterion. Compare the second stage's times, which also hold
  the cost of making the features and tagging the test words, the same for both.
metrics: [accuracy_per_char]

base: {data.name: ocr, split.protocol: small, svm.kernel: quadratic}

runs:
  - features.set: hoefel-134
    runs:
      - {crf.optimizer: sgd, method: crf-sgd}
      - {crf.optimizer: lbfgs, method: crf-lbfgs}
  - matrix:
      features:
        - {features.set: hoefel-345}
        - {features.set: hoefel-56, split.folds: [0]}  # L-BFGS is slow with millions of weights
    runs:
      - {crf.optimizer: sgd, method: svm-quadratic+crf-sgd}
      - {crf.optimizer: lbfgs, method: svm-quadratic+crf-lbfgs}

comparisons:
  - [{method: crf-sgd}, {method: crf-lbfgs}]
  - [{method: svm-quadratic+crf-sgd}, {method: svm-quadratic+crf-lbfgs}]
