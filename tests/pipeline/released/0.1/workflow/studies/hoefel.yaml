title: Hoefel and Elkan's two-stage SVM/CRF
description: >-
  All 18 methods of the paper on the OCR words. The four tables of results are its Tables 1 to 4,
  and the table of times is our Table 5. `small` trains on one fold and tests on nine; `large` is the reverse.
include: [hoefel_small, hoefel_large]
