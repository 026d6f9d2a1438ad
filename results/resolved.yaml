# The settings of results/model.npz, with every choice written out. As params.yaml, this file
# fits the same model with no search. Its cross-validation is then optimistic if there was a
# search, because the settings were chosen on data that the folds test on.

preset: hoefel-elkan    # hoefel-elkan gives the paper's values to the keys left at auto; none does not

data:                   # A public data set, or your own files and how to read them.
  name: ocr             # a public data set: ocr, cora, ewt, conll2000, wnut17, ncbi-disease, snips, gesture

split:                  # Which sequences are trained on, and which are tested on.
  protocol: small       # small (train on one fold), large (on the rest), unseen, k-fold, random or given
  folds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] # run only these, such as [0]
  count: 10             # how many folds
  test_size: 0.2        # for random: a number of sequences, or their share
  validation: 100.0     # training sequences, or their share, on which candidates are judged
  score_on: test        # test, or validation to compare settings without reading the test folds
  seed: 0               # for every random choice above

svm:                    # The first stage, which scores each item.
  model: svm            # the scorer: svm, logistic, trees, softmax, tcn or average
  kernel: quadratic     # linear, quadratic, cubic or rbf
  C: 250.0              # the cost of an error: lower it if the first stage overfits
  scheme: one-against-one # one-against-one, or one-against-all for fewer machines where there are many labels
  landmarks: 0          # approximate the kernel with this many items, for large data; 0 keeps it exact
  scale: false          # standardise each column; do so unless they share a unit
  image: [16, 8]        # [height, width] if the columns are pixels
  straighten: false     # centre the image, remove its slant and even out its size
  smooth: 0.0           # blur the image by this many pixels
  directions: 0         # read the image's edges in this many directions
  centre: false         # subtract each sequence's own mean, for recordings that differ by an offset
  normalise: false      # and divide by its own deviation, for people or sensors that differ in scale too
  changes: 0            # add how each column changes over this many items a side
  pca: 0                # keep this many principal components; 0 keeps the columns
  window: 0             # add the inputs of this many neighbours on each side
  cross_fit: 0          # from 2 up: train the chain on out-of-fold scores, from this many folds
  view: plain           # plain, or scales for signals at several scales
  categories: false     # read the text columns too, as indicators of their values
  examples: 0           # train on a sample of this many items, with rare labels kept; 0 takes all
  seed: 0               # for the first stage's random choices
  pose: false           # read columns such as nose_x and nose_y as points: their distances and speeds

discretize:             # How the first stage's scores become attributes.
  rule: ceiling         # ceiling (the paper's bins), quantile, or real for the scores as they are
  width: 1.0            # of a ceiling bin
  pool: false           # one score a label instead of one a pair
  window: 0             # add the scores of this many neighbours on each side

features:               # Which blocks of weights the chain has.
  set: hoefel-56        # chain, two-stage, hoefel-56, keerthi-2, ...; none for the first stage alone
  order: 1              # labels of context; above 1 it learns the training vocabulary
  text: categories      # what text columns yield: categories, words, names, references or symbols
  min_count: 3          # drop attributes seen fewer times
  scale: false          # standardise each numeric column
  window: 0             # add the inputs of this many neighbours on each side

crf:                    # The second stage, which labels the sequence.
  learner: crf          # crf, counts, ssvm, m3n, cgm or lexicon
  sigma: 1.0            # the penalty is |w|^2 / (2 sigma^2): lower it if the chain overfits
  l1: 0.0               # an L1 penalty, for sparse weights
  backend: native       # native, or crfsuite for the sets that it can express
  decoding: viterbi     # viterbi: the likeliest labelling; marginal: each item's likeliest label
  seed: 0               # for the order in which solvers visit sequences

choose:                 # How the settings that you leave open are chosen on validation data.
  effort: none          # fast, normal or best: the work spent on the keys left at auto; none follows fixed rules
  metric: average_loss  # what the choice aims at

boundaries:             # A logistic regression for where labels change, whose log-odds the chain adds.
  weight: 0.0           # of those log-odds; 0 for none

calibration:            # How each item's probabilities are corrected. It changes no label.
  temperature: 1.0      # above 1 softens them, and below 1 sharpens them
  doubt: 0.0            # the share that is spread evenly over the labels

evaluate:               # How results are measured.
  span_mode: conlleval  # conlleval, or strict to count only well-formed spans
  baselines: true       # also train each stage of a two-stage model alone, to compare
