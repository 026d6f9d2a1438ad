# Hoefel and Elkan's experiment: an SVM scores each handwritten letter, and a CRF reads the word
# from those scores. `snakemake --cores 8` and `dvc repro` run it. docs/reference/parameters.md lists every
# key. For your own data, start from `svmcrf init DIR DATA` instead.

preset: hoefel-elkan    # a key that is left out, or at auto, has the paper's value

data:
  name: ocr             # handwritten words, with 16 x 8 pixels a letter
  source: auto          # index (the package index) or original (the data's own site)

split:
  protocol: small       # train on one fold and test on the other nine; large is the reverse
  count: 10
  folds: auto           # all of them; [0] runs only the first
  train_size: auto      # or train on a sample of this many words
  validation: 100       # training words that judge candidates, as in  C: {select: [50, 250]}
  score_on: test        # or validation, to compare settings without reading the test folds
  seed: 0

svm:                    # The first stage scores each letter.
  model: svm            # or logistic, trees, softmax, average
  kernel: quadratic     # or linear, cubic, rbf
  C: 250                # the paper has 150 for linear and 450 for cubic; auto follows the kernel
  gamma: auto           # 1 / 128, for the 128 pixels
  scheme: one-against-one
  scale: false          # the pixels are used as they are
  image: [16, 8]
  straighten: false     # true centres each letter, and removes its slant
  smooth: 0             # blur by this many pixels
  directions: 0         # read edges in this many directions
  window: 0             # add the pixels of this many neighbours on each side
  cross_fit: 0          # from 2 up, the CRF is trained on out-of-fold scores
  jobs: 1               # share each fold's machines among this many jobs

discretize:             # Each score is put into a bin.
  rule: ceiling         # or quantile, or real for the scores as they are
  width: 1
  pool: false           # true gives one score a label, in place of one a pair of labels
  window: 0             # add the scores of this many neighbours on each side

features:               # The CRF has a weight for each bin with each label, and each pair of labels.
  set: hoefel-56        # or hoefel-345, hoefel-1256; hoefel-134 is the CRF alone, none the SVM alone
  order: 1              # labels of context
  min_count: 3          # drop bins that training saw fewer times

crf:                    # The second stage labels the word.
  learner: crf          # or ssvm, m3n, cgm, lexicon
  sigma: 1              # the penalty is |w|^2 / (2 sigma^2)
  l1: 0
  backend: native       # or crfsuite, for the feature sets that it can express
  optimizer: auto       # sgd or lbfgs
  tolerance: auto
  max_iterations: auto
  decoding: viterbi     # or marginal, for each letter's likeliest label
  seed: 0

choose:
  effort: none          # nothing is searched for
  metric: average_loss  # what candidates are judged by
