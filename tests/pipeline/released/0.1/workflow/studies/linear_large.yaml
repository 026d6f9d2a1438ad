title: Why linear F(5,6) falls short on large folds
description: >-
  A diagnosis on one fold, changing one thing at a time. Nothing is chosen from it.
  The paper says that its scores lay between -12 and 5; the exact linear machines' run far wider.
metrics: [accuracy_per_char]

base: {split.protocol: large, split.folds: [0], svm.kernel: linear, features.set: hoefel-56}

runs:
  - {method: as in the reproduction, published: {accuracy_per_char: .9114}}
  - {method: tolerance 0.05, crf.tolerance: 0.05}
  - {method: bins seen 4 times, features.min_count: 4}
  - {method: sigma 0.3, crf.sigma: 0.3}
  - {method: bins 4 wide, discretize.width: 4}
  - {method: C of 1, svm.C: 1}
