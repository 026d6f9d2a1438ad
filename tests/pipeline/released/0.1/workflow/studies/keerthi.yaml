title: Keerthi and Sundararajan's CRF against structured SVM
description: >-
  Both learners on each of five feature sets. In every fold sigma and the CRF's decoding are chosen on
  a validation part, and the model is refitted on training and validation together. The partitions are ours.
  Part-of-speech tagging uses UD English EWT instead of the report's corpus, so it has no published figures.
metrics: [average_loss]

# The report's lambda is 1 / sigma^2.
runs:
  # Table 1: nested samples of the training set.
  - data.name: ewt
    split.protocol: given
    split.validation: 0.1
    matrix:
      features.set: [keerthi-1, keerthi-2, keerthi-3, keerthi-4, keerthi-5]
      learner:
        - {crf.learner: ssvm, crf.tolerance: 0.05, crf.sigma: {select: [0.2, 0.4, 0.8]}}
        - crf.learner: crf
          crf.tolerance: 0.001
          crf.sigma: {select: [1, 3, 10]}
          crf.decoding: {select: [viterbi, marginal]}
      split.train_size: [500, 1000, 2000]

  # Table 2: the ten small folds.
  - data.name: ocr
    split.protocol: small
    split.validation: 100
    runs:
      - crf.learner: ssvm
        crf.sigma: {select: [0.15, 0.2, 0.3, 0.4]}
        runs:
          - {features.set: keerthi-1, published: {average_loss: 0.2667}}
          - {features.set: keerthi-2, published: {average_loss: 0.1924}}
          - {features.set: keerthi-3, published: {average_loss: 0.3923}}
          - {features.set: keerthi-4, published: {average_loss: 0.3769}}
          - {features.set: keerthi-5, published: {average_loss: 0.1957}}
      - crf.learner: crf
        crf.sigma: {select: [0.25, 0.5, 1]}
        crf.decoding: {select: [viterbi, marginal]}
        runs:
          - {features.set: keerthi-1, published: {average_loss: 0.2790}}
          - {features.set: keerthi-2, published: {average_loss: 0.1997}}
          - {features.set: keerthi-3, published: {average_loss: 0.4092}}
          - {features.set: keerthi-4, published: {average_loss: 0.3978}}
          - {features.set: keerthi-5, published: {average_loss: 0.2113}}

  # Table 3: ten random splits into 320, 80 and 100 references.
  - data.name: cora
    split.protocol: random
    split.count: 10
    split.test_size: 100
    split.validation: 80
    runs:
      - crf.learner: ssvm
        crf.tolerance: 0.05
        crf.sigma: {select: [0.1, 0.2, 0.4]}
        runs:
          - {features.set: keerthi-1, published: {average_loss: 0.4037}}
          - {features.set: keerthi-2, published: {average_loss: 0.0810}}
          - {features.set: keerthi-3, published: {average_loss: 0.0869}}
          - {features.set: keerthi-4, published: {average_loss: 0.1072}}
          - {features.set: keerthi-5, published: {average_loss: 0.0514}}
      - crf.learner: crf
        crf.sigma: {select: [1, 3, 10]}
        crf.decoding: {select: [viterbi, marginal]}
        runs:
          - {features.set: keerthi-1, published: {average_loss: 0.3673}}
          - {features.set: keerthi-2, published: {average_loss: 0.1170}}
          - {features.set: keerthi-3, published: {average_loss: 0.0860}}
          - {features.set: keerthi-4, published: {average_loss: 0.1151}}
          - {features.set: keerthi-5, published: {average_loss: 0.0542}}

comparisons:
  - [{method: ssvm}, {method: crf}]
