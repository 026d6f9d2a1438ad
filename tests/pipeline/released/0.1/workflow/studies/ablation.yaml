title: What each ability adds
description: >-
  One change at a time from `base`: RBF SVMs, their own scores of the training items pooled into
  real values for each label, and a CRF on label pairs. The gestures are also scaled and have their
  changes added, as `svmcrf train` does. Every figure is measured on validation parts, so that
  defaults can be taken from this study; no test fold is read.
metrics: [accuracy_per_char]

base:
  split.score_on: validation
  split.folds: [0, 1, 2, 3]
  svm.kernel: rbf
  svm.relative_gamma: 1.0
  discretize.rule: real
  discretize.pool: true
  features.set: two-stage

runs:
  - matrix:
      data:
        - {split.protocol: small, split.validation: 150}
        - {split.protocol: unseen, split.train_size: 700, split.validation: 150}
        - {data.name: gesture, split.by: sequence, split.count: 7, split.folds: null, split.validation: 2}
    runs:
      - {method: first-stage, features.set: none}
      - {method: base}
      - {method: the paper's bins, discretize.rule: ceiling, discretize.pool: false}
      - {method: half-width bins, discretize.rule: ceiling, discretize.pool: false, discretize.width: 0.5}
      - {method: quantile bins, discretize.rule: quantile, discretize.pool: false}
      - {method: unpooled scores, discretize.pool: false}
      - {method: cross-fitted, svm.cross_fit: 3}
      - {method: neighbours' scores, discretize.window: 2}
      - {method: order 0, features.order: 0}
      - {method: order 3, features.order: 3}
      - {method: PCA, svm.pca: 40}

  - matrix:
      data:
        - {split.protocol: small, split.validation: 150}
        - {split.protocol: unseen, split.train_size: 700, split.validation: 150}
    runs:
      - {method: smoothed, svm.smooth: 0.5}
      - {method: straightened, svm.straighten: true}
      - {method: edge directions, svm.directions: 8}
      # Scores that run far past the margin.
      - svm.kernel: linear
        svm.relative_gamma: null
        discretize.pool: false
        features.set: hoefel-56
        runs:
          - {method: linear with the paper's bins, discretize.rule: ceiling}
          - {method: linear with wider bins, discretize.rule: ceiling, discretize.width: 3}
          - {method: linear with quantile bins, discretize.rule: quantile}

  - data.name: gesture
    split.by: sequence
    split.count: 7
    split.folds: null
    split.validation: 2
    runs:
      - {method: unscaled, svm.scale: false}
      - {method: no changes, svm.changes: 0}
      - {method: centred, svm.centre: true}

comparisons:
  - [{features: two-stage}, {method: base}]
  - [{method: half-width bins}, {method: the paper's bins}]
  - [{method: quantile bins}, {method: the paper's bins}]
  - [{features: hoefel-56}, {method: linear with the paper's bins}]
