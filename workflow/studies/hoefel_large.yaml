title: Hoefel and Elkan, large training sets
description: >-
  The paper's Tables 3 and 4: 18 methods on the OCR words,
  each trained on nine folds and tested on the tenth.
metrics: [accuracy_per_char, accuracy_per_word]

base: {data.name: ocr, split.protocol: large}

runs:
  - features.set: hoefel-12
    published: {accuracy_per_char: 0.8379, accuracy_per_word: 0.8372}
  - features.set: hoefel-134
    published: {accuracy_per_char: 0.8562, accuracy_per_word: 0.8586}

  - svm.model: logistic
    runs:
      - features.set: none
        published: {accuracy_per_char: 0.8182, accuracy_per_word: 0.8194}
      - features.set: hoefel-345
        published: {accuracy_per_char: 0.9037, accuracy_per_word: 0.9019}
      - features.set: hoefel-56
        published: {accuracy_per_char: 0.9264, accuracy_per_word: 0.9209}
      - features.set: hoefel-1256
        published: {accuracy_per_char: 0.9214, accuracy_per_word: 0.9190}

  - svm.kernel: linear
    runs:
      - features.set: none
        published: {accuracy_per_char: 0.8135, accuracy_per_word: 0.8118}
      - features.set: hoefel-345
        published: {accuracy_per_char: 0.8962, accuracy_per_word: 0.8924}
      - features.set: hoefel-56
        published: {accuracy_per_char: 0.9114, accuracy_per_word: 0.9066}
      - features.set: hoefel-1256
        published: {accuracy_per_char: 0.9082, accuracy_per_word: 0.9034}

  - svm.kernel: quadratic
    runs:
      - features.set: none
        published: {accuracy_per_char: 0.9003, accuracy_per_word: 0.9018}
      - features.set: hoefel-345
        published: {accuracy_per_char: 0.9270, accuracy_per_word: 0.9205}
      - features.set: hoefel-56
        published: {accuracy_per_char: 0.9500, accuracy_per_word: 0.9485}
      - features.set: hoefel-1256
        published: {accuracy_per_char: 0.9450, accuracy_per_word: 0.9435}

  - svm.kernel: cubic
    runs:
      - features.set: none
        published: {accuracy_per_char: 0.9051, accuracy_per_word: 0.9066}
      - features.set: hoefel-345
        published: {accuracy_per_char: 0.9237, accuracy_per_word: 0.9229}
      - features.set: hoefel-56
        published: {accuracy_per_char: 0.9468, accuracy_per_word: 0.9463}
      - features.set: hoefel-1256
        published: {accuracy_per_char: 0.9424, accuracy_per_word: 0.9416}

comparisons:
  # Each two-stage method against its two parents.
  - [{method: lr+crf}, {method: lr, features: none}]
  - [{method: lr+crf}, {method: crf, features: hoefel-134}]
  - [{method: svm-linear+crf}, {method: svm-linear, features: none}]
  - [{method: svm-linear+crf}, {method: crf, features: hoefel-134}]
  - [{method: svm-quadratic+crf}, {method: svm-quadratic, features: none}]
  - [{method: svm-quadratic+crf}, {method: crf, features: hoefel-134}]
  - [{method: svm-cubic+crf}, {method: svm-cubic, features: none}]
  - [{method: svm-cubic+crf}, {method: crf, features: hoefel-134}]
  # Transitions that see the scores, against those that do not.
  - [{features: hoefel-56}, {features: hoefel-345}]

quoted:
  # Table 3.
  - {dataset: ocr, protocol: large, method: cgm-1, source: Perez-Cruz et al.,
     published: {accuracy_per_char: 0.8740}}
  - {dataset: ocr, protocol: large, method: cgm-2, source: Perez-Cruz et al.,
     published: {accuracy_per_char: 0.9690}}
  - {dataset: ocr, protocol: large, method: cgm-3, source: Perez-Cruz et al.,
     published: {accuracy_per_char: 0.9730}}
