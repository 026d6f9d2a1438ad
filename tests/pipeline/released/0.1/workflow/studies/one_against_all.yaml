title: One-against-all and one-against-one first stages
description: >-
  Hoefel and Elkan train a machine for each pair of letters. With one for each letter instead, they say,
  logistic regression falls to the 0.71 that Taskar et al. reported.
metrics: [accuracy_per_char]

base: {data.name: ocr, split.protocol: small, features.set: none}

runs:
  - svm.model: logistic
    runs:
      - published: {accuracy_per_char: 0.7589}
      - svm.scheme: one-against-all
        method: lr-one-against-all
        published: {accuracy_per_char: 0.71}
  - svm.kernel: quadratic
    runs:
      - published: {accuracy_per_char: 0.8257}
      - svm.scheme: one-against-all
        method: svm-quadratic-one-against-all

comparisons:
  - [{method: lr}, {method: lr-one-against-all}]
  - [{method: svm-quadratic}, {method: svm-quadratic-one-against-all}]
