# Each stage calls the Snakemake target of its name, which runs only the jobs whose keys are new.
# A stage depends on its parameters, its code and the manifest of the stage before. The last
# depends on everything that any key hashes, so the metrics are right even if the others are skipped.
stages:
  download:
    cmd: snakemake --cores all download
    params: [data]
    deps:
      - data
      - requirements.txt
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
    params: [svm]
    deps:
      - results/manifests/split.json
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
    outs:
      - results/manifests/discretize.json: {cache: false, persist: true}

  features:
    cmd: snakemake --cores all features
    params: [features]
    deps:
      - results/manifests/discretize.json
    outs:
      - results/manifests/features.json: {cache: false, persist: true}

  crf:
    cmd: snakemake --cores all crf
    params: [crf]
    deps:
      - results/manifests/features.json
    outs:
      - results/manifests/crf.json: {cache: false, persist: true}

  evaluate:
    cmd: snakemake --cores all evaluate
    params: [data, split, svm, discretize, features, crf, evaluate]
    deps:
      - results/manifests/crf.json
      - Snakefile
      - data
      - requirements.txt
      - workflow
    outs:
      - results/manifests/evaluate.json: {cache: false, persist: true}
      - results/current: {persist: true}
      - results/plots: {cache: false, persist: true}
      - results/report.html: {cache: false, persist: true}
    metrics:
      - results/metrics.json: {cache: false}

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
