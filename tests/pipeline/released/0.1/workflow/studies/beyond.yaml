title: Past the papers
description: >-
  The most accurate models here, with their settings chosen in each fold on validation words.
  Under `unseen`, no test word's spelling occurs in training, nor a validation word's in what is
  fitted to judge it; it trains on 700 words, about as many as `small`.
  `lexicon` picks the training word that the first stage scores best.
  The published figures are the best that we could check, by other methods.
metrics: [accuracy_per_char]

runs:
  - matrix:
      protocols:
        - {split.protocol: small, split.validation: 100}
        - {split.protocol: large, split.validation: 0.1}
        - {split.protocol: unseen, split.validation: 0.2, split.train_size: 700, protocol: unseen}
    runs:
      - {svm.kernel: quadratic, features.set: hoefel-56}
      - svm.kernel: rbf
        svm.straighten: true
        svm.smooth: 0.5
        svm.directions: 8
        svm.pca: 64
        svm.relative_gamma: {select: [0.5, 1.0]}
        svm.cross_fit: 2
        discretize.rule: real
        discretize.pool: true
        features.set: two-stage
        crf.optimizer: sgd
        runs:
          - {method: first-stage, features.set: none}
          - {method: lexicon, crf.learner: lexicon}
          - method: best-first-order
            discretize.window: {select: [0, 4]}
            features.order: {select: [0, 1]}
            crf.sigma: {select: [1, 3]}
          - method: best
            discretize.window: {select: [0, 4]}
            features.order: {select: [0, 1, 5]}

quoted:
  - dataset: ocr
    protocol: small
    method: NeuroCRF, label pairs only
    published: {accuracy_per_char: .892}
    source: Do and Artieres 2010
  - dataset: ocr
    protocol: small
    method: CRF of order 5, read off a plot
    published: {accuracy_per_char: .966}
    source: Cuong et al. 2014
  - dataset: ocr
    protocol: large
    method: CGM, label pairs only
    published: {accuracy_per_char: .969}
    source: Perez-Cruz et al. 2006
  - dataset: ocr
    protocol: large
    method: hidden-unit CRF
    published: {accuracy_per_char: .9801}
    source: van der Maaten et al. 2011

comparisons:
  - [{method: best}, {method: first-stage, features: none}]
  - [{method: best}, {method: svm-quadratic+crf, features: hoefel-56}]
