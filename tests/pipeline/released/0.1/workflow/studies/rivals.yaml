title: The two-stage method beside M3N and CGM
description: >-
  The rivals that Hoefel and Elkan quote, run on the same folds. On small folds their settings are
  chosen on 100 of the training words. On large folds they run on one fold only, with the
  settings that the small folds chose most often. The published M3N figures were read off a plot.
metrics: [accuracy_per_char]

runs:
  - split.protocol: small
    runs:
      - {svm.kernel: quadratic, features.set: hoefel-56, published: {accuracy_per_char: .8825}}
      # An item has about 28 pixels on, so gamma 0.03 makes k(x, x) about 1.
      - features.set: transitions
        crf.learner: m3n
        crf.tolerance: 0.05
        crf.sigma: {select: [0.3, 0.6]}
        runs:
          - crf.kernel: linear
            crf.gamma: {select: [0.1, 0.3]}
            published: {accuracy_per_char: .80}
          - crf.kernel: quadratic
            crf.gamma: {select: [0.04, 0.08]}
            published: {accuracy_per_char: .87}
          - crf.kernel: cubic
            crf.gamma: {select: [0.04, 0.08]}
            published: {accuracy_per_char: .87}
      # sigma^2 is the SVM's C, which CGM's authors set to 5.
      - features.set: transitions
        crf.learner: cgm
        crf.kernel: rbf
        crf.tolerance: 0.1
        crf.sigma: 2.236
        crf.gamma: {select: [0.03, 0.06]}
        runs:
          - {crf.clique: 1, published: {accuracy_per_char: .7290}}
          - {crf.clique: 2, published: {accuracy_per_char: .8750}}
          - {crf.clique: 3, published: {accuracy_per_char: .9420}}

  - split.protocol: large
    split.folds: [0]
    runs:
      - {svm.kernel: quadratic, features.set: hoefel-56, published: {accuracy_per_char: .9500}}
      - features.set: transitions
        crf.learner: m3n
        crf.kernel: quadratic
        crf.tolerance: 0.05
        crf.sigma: 0.6
        crf.gamma: 0.08
      - features.set: transitions
        crf.learner: cgm
        crf.kernel: rbf
        crf.tolerance: 0.1
        crf.sigma: 2.236
        crf.gamma: 0.06
        runs:
          - {crf.clique: 1, published: {accuracy_per_char: .8740}}
          - {crf.clique: 2, crf.gamma: 0.03, published: {accuracy_per_char: .9690}}
          - {crf.clique: 3, published: {accuracy_per_char: .9730}}

comparisons:
  - [{protocol: small, features: transitions}, {method: svm-quadratic+crf, features: hoefel-56}]
