# What `snakemake --cores 8` and `dvc repro` run. docs/parameters.md describes every key.
#
# The values are Hoefel and Elkan's, and suit only their data. For any other data, a key left as
# it is here counts as unset: the run picks a value that suits the data, and prints it.
# Any key of svm, discretize, features or crf can list candidates, to be chosen on validation
# data in each fold:  sigma: {select: [0.3, 1, 3]}

data:
  name: ocr               # ocr, cora, ewt, conll2000 or gesture
  source: auto            # for ocr: auto, index (the package index) or original (Taskar's site)
  path: null              # your own data instead: a file, a glob such as data/*.csv, or a list
  test: null              # your own test files; null for cross-validation
  keep: []                # keys whose value here you do mean for your data, such as [svm.kernel]
  format: auto            # csv, tsv, conll, conllu, svmlight or npz
  label: null             # the label column; null: `label`, or the format's usual one
  sequence: null          # the column that names the sequence; null: `sequence`, or one a file
  group: null             # a column, such as a writer or patient, that folds must not split
  group_pattern: null     # or a regular expression that finds the group in the file's name
  ignore: []              # columns that are no input, such as a timestamp
  categorical: []         # columns that are categories although they hold numbers
  decimal: auto           # point or comma
  encoding: utf-8

split:
  protocol: small         # small (train on one fold), large (on nine), unseen, k-fold, random, given
  folds: null             # run only these, such as [0]
  count: null             # how many folds; null: 10, but 5 for k-fold and 1 for given
  by: null                # sequence or group; null: by group where the data has groups
  test_size: 0.2          # for random: a number of sequences, or their share if below 1
  train_size: null        # train on a sample of this many sequences
  validation: null        # sequences, or a share, held out to choose candidates; null: 100 for ocr
  score_on: test          # or validation, to compare settings without reading the test folds
  seed: 0

svm:
  model: svm              # or logistic
  kernel: quadratic       # linear, quadratic, cubic or rbf
  C: null                 # null: 150, 250, 450 and 5 for those kernels, and 1 for logistic
  gamma: null             # null: 1 / columns
  relative_gamma: null    # or gamma times the inputs' total variance, which suits any scale
  scheme: one-against-one # one-against-all trains fewer machines where there are many labels
  landmarks: null         # approximate the kernel with this many items, for large data
  scale: false            # standardise each column; do so unless the columns share a unit
  image: null             # [height, width] if the columns are pixels; null: [16, 8] for ocr
  smooth: 0.0             # blur the image by this many pixels
  straighten: false       # centre the image, remove its slant and even out its size
  directions: 0           # read the image's edges in this many directions
  centre: false           # subtract each sequence's own mean, for recordings that differ by an offset
  changes: 0              # add how the columns change over this many items a side, for signals
  pca: null               # keep this many principal components
  window: 0               # add the inputs of this many neighbours on each side
  cross_fit: 0            # train the CRF on out-of-fold scores, from this many folds
  seed: 0
  jobs: 1                 # share each first stage among this many jobs; the results are the same

discretize:
  rule: ceiling           # ceiling, quantile, or real for the scores as they are
  width: null             # of a ceiling bin; null: 1 for margins and 0.1 for probabilities
  quantiles: 8            # bins a score, for the quantile rule
  pool: false             # one score a label instead of one a pair
  window: 0               # add the scores of this many neighbours on each side

features:
  set: hoefel-56          # hoefel-12, -134, -345, -56, -1256; keerthi-1 to -5; chain; two-stage;
                          # none for the first stage alone
  order: 1                # labels of context; above 1 it learns the training vocabulary
  text: categories        # what text columns yield: categories, words or references
  template: null          # the path of a CRF++ template file, in place of `text`
  min_count: null         # drop rarer attributes; null: 3 for Hoefel's sets, else 1
  scale: false            # standardise each numeric column
  window: 0               # add the inputs of this many neighbours on each side

crf:
  learner: crf            # crf, ssvm, m3n, cgm or lexicon
  sigma: 1.0              # the penalty is |w|^2 / (2 sigma^2): lower it if the model overfits
  l1: 0.0                 # an L1 penalty, for sparse weights
  backend: native         # or crfsuite, for the sets that it can express
  optimizer: auto         # sgd or lbfgs; auto: whichever suits the feature set
  tolerance: null         # null: the solver's own
  max_iterations: null    # null: the solver's own
  decoding: viterbi       # the likeliest labelling, or marginal: each item's likeliest label
  kernel: quadratic       # for m3n and cgm
  gamma: null             # for m3n and cgm
  clique: 2               # for cgm: neighbouring items that are labelled together
  seed: 0

evaluate:
  span_mode: conlleval    # or strict, which counts only well-formed spans
