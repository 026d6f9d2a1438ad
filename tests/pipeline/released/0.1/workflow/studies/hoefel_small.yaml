title: Hoefel and Elkan, small training sets
description: >-
  The paper's Tables 1 and 2: 18 methods on the OCR words,
  each trained on one fold and tested on the other nine.
metrics: [accuracy_per_char, accuracy_per_word]

base: {data.name: ocr, split.protocol: small}

runs:
  - features.set: hoefel-12
    published: {accuracy_per_char: 0.7926, accuracy_per_word: 0.7924}
  - features.set: hoefel-134
    published: {accuracy_per_char: 0.7945, accuracy_per_word: 0.7930}

  - svm.model: logistic
    runs:
      - features.set: none
        published: {accuracy_per_char: 0.7589, accuracy_per_word: 0.7594}
      - features.set: hoefel-345
        published: {accuracy_per_char: 0.8136, accuracy_per_word: 0.8139}
      - features.set: hoefel-56
        published: {accuracy_per_char: 0.8512, accuracy_per_word: 0.8519}
      - features.set: hoefel-1256
        published: {accuracy_per_char: 0.8559, accuracy_per_word: 0.8557}

  - svm.kernel: linear
    runs:
      - features.set: none
        published: {accuracy_per_char: 0.7334, accuracy_per_word: 0.7341}
      - features.set: hoefel-345
        published: {accuracy_per_char: 0.8116, accuracy_per_word: 0.8107}
      - features.set: hoefel-56
        published: {accuracy_per_char: 0.8592, accuracy_per_word: 0.8589}
      - features.set: hoefel-1256
        published: {accuracy_per_char: 0.8659, accuracy_per_word: 0.8660}

  - svm.kernel: quadratic
    runs:
      - features.set: none
        published: {accuracy_per_char: 0.8257, accuracy_per_word: 0.8263}
      - features.set: hoefel-345
        published: {accuracy_per_char: 0.8214, accuracy_per_word: 0.8205}
      - features.set: hoefel-56
        published: {accuracy_per_char: 0.8825, accuracy_per_word: 0.8810}
      - features.set: hoefel-1256
        published: {accuracy_per_char: 0.8819, accuracy_per_word: 0.8808}

  - svm.kernel: cubic
    runs:
      - features.set: none
        published: {accuracy_per_char: 0.8204, accuracy_per_word: 0.8210}
      - features.set: hoefel-345
        published: {accuracy_per_char: 0.8088, accuracy_per_word: 0.8073}
      - features.set: hoefel-56
        published: {accuracy_per_char: 0.8685, accuracy_per_word: 0.8677}
      - features.set: hoefel-1256
        published: {accuracy_per_char: 0.8757, accuracy_per_word: 0.8737}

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
  # Tables 1 and 2. Taskar et al.'s figures were read off a chart, and so have two places.
  - {dataset: ocr, protocol: small, method: lr, source: Taskar et al.,
     published: {accuracy_per_char: 0.71}}
  - {dataset: ocr, protocol: small, method: svm-linear, source: Taskar et al.,
     published: {accuracy_per_char: 0.71}}
  - {dataset: ocr, protocol: small, method: svm-quadratic, source: Taskar et al.,
     published: {accuracy_per_char: 0.80}}
  - {dataset: ocr, protocol: small, method: svm-cubic, source: Taskar et al.,
     published: {accuracy_per_char: 0.81}}
  - {dataset: ocr, protocol: small, method: crf, source: Taskar et al.,
     published: {accuracy_per_char: 0.76}}
  - {dataset: ocr, protocol: small, method: m3n-linear, source: Taskar et al.,
     published: {accuracy_per_char: 0.80}}
  - {dataset: ocr, protocol: small, method: m3n-quadratic, source: Taskar et al.,
     published: {accuracy_per_char: 0.87}}
  - {dataset: ocr, protocol: small, method: m3n-cubic, source: Taskar et al.,
     published: {accuracy_per_char: 0.87}}
  - {dataset: ocr, protocol: small, method: cgm-1, source: Perez-Cruz et al.,
     published: {accuracy_per_char: 0.7290}}
  - {dataset: ocr, protocol: small, method: cgm-2, source: Perez-Cruz et al.,
     published: {accuracy_per_char: 0.8750}}
  - {dataset: ocr, protocol: small, method: cgm-3, source: Perez-Cruz et al.,
     published: {accuracy_per_char: 0.9420}}
  - {dataset: ocr, protocol: small, method: svm-linear, source: Nguyen and Guo,
     published: {accuracy_per_word: 0.7146}}
  - {dataset: ocr, protocol: small, method: ssvm, source: Nguyen and Guo,
     published: {accuracy_per_word: 0.7884}}
  - {dataset: ocr, protocol: small, method: crf, source: Nguyen and Guo,
     published: {accuracy_per_word: 0.6770}}
  - {dataset: ocr, protocol: small, method: m3n, source: Nguyen and Guo,
     published: {accuracy_per_word: 0.7492}}
  - {dataset: ocr, protocol: small, method: ssvm, source: Keerthi and Sundararajan,
     published: {accuracy_per_word: 0.8076}}
  - {dataset: ocr, protocol: small, method: crf, source: Keerthi and Sundararajan,
     published: {accuracy_per_word: 0.8003}}
