# What `snakemake --cores 8` and `dvc repro` run. A value that you write is what runs. `auto`, or
# leaving a key out, means "choose for me", and the run shows what it chose.
#
# As it is, this reads handwritten words by Hoefel and Elkan's method. Set data.path for your data.
# A model's key can list candidates, to be chosen on validation data:  sigma: {select: [0.3, 1, 3]}

preset: auto            # hoefel-elkan gives the paper's values to the keys left at auto; none does not

data:                   # A public data set, or your own files and how to read them.
  name: auto            # a public data set: ocr, cora, ewt, conll2000, wnut17, ncbi-disease, snips, gesture
  source: auto          # for ocr: index (the package index) or original (its site)
  path: auto            # your own data instead: a file, a glob such as data/*.csv, or a list
  test: auto            # your own test files, in place of cross-validation
  predict: auto         # unlabelled files, to be tagged into results/tagged/
  format: auto          # auto goes by a file's name and first lines
  label: auto           # the label column; auto: `label`, or the format's usual one
  sequence: auto        # the column that names the sequence; auto: `sequence`; '' makes each file one
  within: auto          # a column, such as a patient, within which those ids restart
  group: auto           # a column, such as a patient, that folds keep whole
  group_pattern: auto   # or a regular expression that finds the group in each file's name
  ignore: auto          # columns that are no input
  categorical: auto     # columns that are categories, though of numbers
  decimal: auto         # a table's decimal mark: point or comma
  encoding: auto        # such as cp1252 or utf-16; auto: UTF-8
  time: auto            # the column of time or depth: never an input, but shown
  input: auto           # columns that are inputs, whatever they look like
  word: auto            # the column that holds the words
  columns: auto         # the names for a table with no header
  intervals: auto       # a table of labels: sequence,start,end,label
  unlabelled: auto      # a label that means not known, as an empty cell does
  blank_rows: auto      # whether a table's blank rows end sequences; auto: only among words
  sheet: auto           # a workbook's sheet; auto: the first
  tokeniser: auto       # how raw text is cut: fine, words, spaces or characters; auto suits the training data
  tag_names: auto       # for JSON whose tags are numbers: their names

split:                  # Which sequences are trained on, and which are tested on.
  protocol: auto        # small (train on one fold), large (on the rest), unseen, k-fold, random or given
  folds: auto           # run only these, such as [0]
  count: auto           # how many folds
  by: auto              # sequence or group: what stays together
  test_size: auto       # for random: a number of sequences, or their share
  train_size: auto      # train on a sample of this many sequences
  validation: auto      # training sequences, or their share, on which candidates are judged
  score_on: auto        # test, or validation to compare settings without reading the test folds
  seed: auto            # for every random choice above

svm:                    # The first stage, which scores each item.
  model: auto           # the scorer: svm, logistic, trees, softmax or average
  kernel: auto          # linear, quadratic, cubic or rbf
  C: auto               # the cost of an error: lower it if the first stage overfits
  gamma: auto           # the kernel's scale
  relative_gamma: auto  # or gamma times the inputs' total variance, which suits any scale
  scheme: auto          # one-against-one, or one-against-all for fewer machines where there are many labels
  landmarks: auto       # approximate the kernel with this many items, for large data; 0 keeps it exact
  scale: auto           # standardise each column; do so unless they share a unit
  image: auto           # [height, width] if the columns are pixels
  straighten: auto      # centre the image, remove its slant and even out its size
  smooth: auto          # blur the image by this many pixels
  directions: auto      # read the image's edges in this many directions
  centre: auto          # subtract each sequence's own mean, for recordings that differ by an offset
  normalise: auto       # and divide by its own deviation, for people or sensors that differ in scale too
  changes: auto         # add how each column changes over this many items a side
  pca: auto             # keep this many principal components; 0 keeps the columns
  window: auto          # add the inputs of this many neighbours on each side
  cross_fit: auto       # from 2 up: train the chain on out-of-fold scores, from this many folds
  view: auto            # plain, or scales for signals at several scales
  categories: auto      # read the text columns too, as indicators of their values
  examples: auto        # train on a sample of this many items, with rare labels kept; 0 takes all
  seed: auto            # for the first stage's random choices
  jobs: auto            # share each first stage's machines among this many jobs

discretize:             # How the first stage's scores become attributes.
  rule: auto            # ceiling (the paper's bins), quantile, or real for the scores as they are
  width: auto           # of a ceiling bin
  quantiles: auto       # bins a score, for the quantile rule
  pool: auto            # one score a label instead of one a pair
  window: auto          # add the scores of this many neighbours on each side

features:               # Which blocks of weights the chain has.
  set: auto             # chain, two-stage, hoefel-56, keerthi-2, ...; none for the first stage alone
  order: auto           # labels of context; above 1 it learns the training vocabulary
  text: auto            # what text columns yield: categories, words, names, references or symbols
  template: auto        # a CRF++ template, in place of `text`
  min_count: auto       # drop attributes seen fewer times
  scale: auto           # standardise each numeric column
  window: auto          # add the inputs of this many neighbours on each side

crf:                    # The second stage, which labels the sequence.
  learner: auto         # crf, counts, ssvm, m3n, cgm or lexicon
  sigma: auto           # the penalty is |w|^2 / (2 sigma^2): lower it if the chain overfits
  l1: auto              # an L1 penalty, for sparse weights
  backend: auto         # native, or crfsuite for the sets that it can express
  optimizer: auto       # sgd or lbfgs
  tolerance: auto       # when the solver has converged
  max_iterations: auto  # when it gives up, with a warning
  decoding: auto        # viterbi: the likeliest labelling; marginal: each item's likeliest label
  kernel: auto          # for m3n and cgm
  gamma: auto           # for m3n and cgm
  clique: auto          # for cgm: neighbouring items that are labelled together
  seed: auto            # for the order in which solvers visit sequences

choose:                 # How settings are chosen on validation data.
  effort: auto          # fast, normal or best: the work spent on the keys left at auto; none follows fixed rules
  lag: auto             # for live use: the items that an answer may wait for
  metric: auto          # what the choice aims at

average:                # The scorer that averages others.
  scorers: auto         # their names

boundaries:             # A logistic regression for where labels change, whose log-odds the chain adds.
  weight: auto          # of those log-odds; 0 for none

calibration:            # How each item's probabilities are corrected. It changes no label.
  temperature: auto     # above 1 softens them, and below 1 sharpens them
  doubt: auto           # the share that is spread evenly over the labels

counts:                 # The chain of `crf.learner: counts`, whose transitions are counted in the labels.
  weight: auto          # of the log scores against the transitions: lower it to smooth more
  prior: auto           # how much of the labels' frequencies to divide out: raise it for rare labels

encoder:                # A frozen, pretrained encoder of text.
  name: auto            # a Hugging Face model or its folder, such as FacebookAI/roberta-base
  revision: auto        # its branch, tag or commit on the hub
  layers: auto          # the layers to read, from 1

gazetteer:              # Lists of known names, which the model keeps.
  files: auto           # text files with an entry a line

scales:                 # The view of signals at several scales.
  reaches: auto         # the windows, as items on each side
  ahead: auto           # no window reaches further forward than this
  baseline: auto        # measure levels from their mean over this reach, where the baseline drifts; 0 for none

softmax:                # The scorer of smooth probabilities: kernel logistic regression, for all labels at once.
  landmarks: auto       # items that span the kernel
  relative_gamma: auto  # the RBF kernel's gamma times the total variance
  C: auto               # the cost of an error: lower it if the scorer overfits

spans:                  # For labels that mark spans, such as B-PER and I-PER.
  balance: auto         # above 0 finds more spans, and below 0 only surer ones
  temperature: auto     # above 1 lowers spans' confidence, and below 1 raises it
  scheme: auto          # rule out labellings that break the scheme, such as I-PER after O

trees:                  # The scorer of boosted trees.
  rounds: auto          # each adds a tree for each label
  rate: auto            # the share of each tree's step that is taken
  leaves: auto          # of a tree
  columns: auto         # the share of the columns that each tree may read
  random: auto          # draw thresholds at random, which suits new people and sensors

weights:                # How much each label counts, for the scorers `trees` and `softmax`.
  classes: auto         # weights such as {fall: 10} or [fall=10]; other labels have 1
  balanced: auto        # weigh each label's items so that all labels count alike

evaluate:               # How results are measured.
  span_mode: auto       # conlleval, or strict to count only well-formed spans
