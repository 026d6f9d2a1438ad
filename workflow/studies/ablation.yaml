title: What each ability adds
description: >-
  One change at a time from `base`: RBF SVMs, their own scores of the training items pooled into
  real values for each label, and a CRF on label pairs. Every figure is measured on validation
  parts, so that defaults can be taken from this study; no test fold is read.
metrics: [accuracy_per_char]

base:
  split.score_on: validation
  split.folds: [0, 1, 2, 3]
  svm.kernel: rbf
  svm.relative_gamma: 1.0
  svm.changes: 0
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

  - data.name: gesture
    split.by: sequence
    split.count: 7
    split.folds: null
    split.validation: 2
    runs:
      - {method: unscaled, svm.scale: false}
      - {method: changes, svm.changes: 2}
      - {method: centred, svm.centre: true}
      - {method: changes and centred, svm.changes: 2, svm.centre: true}

comparisons:
  - [{features: two-stage}, {method: base}]
