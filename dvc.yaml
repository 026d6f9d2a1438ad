# Each stage calls the Snakemake target of its name, which runs only the jobs whose keys are new.
# A stage depends on its parameters, its code and the manifest of the stage before. The last
# depends on every parameter and all the code, so the results are right even if the others are skipped.
stages:
  download:
    cmd: snakemake --cores all download
    params: # all, so that it can add a section that a later stage lists and the file lacks
      - params.yaml:
    deps:
      - data
      - requirements.txt
      - src/svmcrf/arrays.py
      - src/svmcrf/data
      - src/svmcrf/errors.py
      - src/svmcrf/io
      - src/svmcrf/pipeline
      - src/svmcrf/settings/declare.py
      - src/svmcrf/settings/sections.py
      - src/svmcrf/storage
    outs:
      - results/manifests/download.json: {cache: false, persist: true}

  split:
    cmd: snakemake --cores all split
    params: [split]
    deps:
      - results/manifests/download.json
    outs:
      - results/manifests/split.json: {cache: false, persist: true}

  svm:
    cmd: snakemake --cores all svm
    params: [svm, choose]
    deps:
      - results/manifests/split.json
      - src/svmcrf/kernels
      - src/svmcrf/model
      - src/svmcrf/scorers
      - src/svmcrf/selection
      - src/svmcrf/views
    outs:
      - results/manifests/svm.json: {cache: false, persist: true}

  scores:
    cmd: snakemake --cores all scores
    deps:
      - results/manifests/svm.json
    outs:
      - results/manifests/scores.json: {cache: false, persist: true}

  discretize:
    cmd: snakemake --cores all discretize
    params: [discretize]
    deps:
      - results/manifests/scores.json
      - src/svmcrf/features/bins.py
    outs:
      - results/manifests/discretize.json: {cache: false, persist: true}

  features:
    cmd: snakemake --cores all features
    params: [features]
    deps:
      - results/manifests/discretize.json
      - src/svmcrf/features
    outs:
      - results/manifests/features.json: {cache: false, persist: true}

  crf:
    cmd: snakemake --cores all crf
    params: [crf]
    deps:
      - results/manifests/features.json
      - src/svmcrf/chain
      - src/svmcrf/learners
      - src/svmcrf/settings
    outs:
      - results/manifests/crf.json: {cache: false, persist: true}

  evaluate:
    cmd: snakemake --cores all evaluate
    params:
      - params.yaml:
    deps:
      - results/manifests/crf.json
      - Snakefile
      - data
      - requirements.txt
      - workflow
      - src/svmcrf
    outs:
      - results/manifests/evaluate.json: {cache: false, persist: true}
      - results/current: {persist: true}
      - results/model.npz: {persist: true}
      - results/predictions.csv: {persist: true}
      - results/sequences.csv: {persist: true}
      - results/groups.csv: {persist: true}
      - results/tagged: {persist: true}
      - results/plots: {cache: false, persist: true}
      - results/report.html: {cache: false, persist: true}
      - results/resolved.yaml: {cache: false, persist: true}
      - results/metrics.json: {cache: false, persist: true}
    metrics:
      - results/summary.json: {cache: false, persist: true}

plots:
  - results/plots/accuracy.csv:
      title: Accuracy by fold
      template: workflow/plots/lines.json
      x: fold
      y: accuracy_per_char
  - results/plots/training.csv:
      title: Training curves
      template: scatter
      x: iteration
      y: value
  - results/plots/confusion.csv:
      title: Confusion matrix
      template: workflow/plots/confusion.json
      x: predicted
      y: actual
