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
      - src/svmcrf/arrays.py
      - src/svmcrf/data
      - src/svmcrf/errors.py
      - src/svmcrf/model/defaults.py
      - src/svmcrf/storage
      - src/svmcrf/pipeline/checksums.py
      - src/svmcrf/pipeline/jobs/download.py
      - src/svmcrf/pipeline/jobs/read.py
      - src/svmcrf/pipeline/jobs/task.py
    outs:
      - results/manifests/download.json: {cache: false, persist: true}

  split:
    cmd: snakemake --cores all split
    params: [split]
    deps:
      - results/manifests/download.json
      - src/svmcrf/pipeline/jobs/split.py
    outs:
      - results/manifests/split.json: {cache: false, persist: true}

  svm:
    cmd: snakemake --cores all svm
    params: [svm]
    deps:
      - results/manifests/split.json
      - src/svmcrf/compiled.py
      - src/svmcrf/evaluation/metrics.py
      - src/svmcrf/evaluation/spans.py
      - src/svmcrf/model/selection.py
      - src/svmcrf/parallel.py
      - src/svmcrf/scorers
      - src/svmcrf/pipeline/jobs/svm.py
      - src/svmcrf/pipeline/jobs/svm_choice.py
      - src/svmcrf/pipeline/jobs/svm_shard.py
    outs:
      - results/manifests/svm.json: {cache: false, persist: true}

  scores:
    cmd: snakemake --cores all scores
    deps:
      - results/manifests/svm.json
      - src/svmcrf/pipeline/jobs/scores.py
    outs:
      - results/manifests/scores.json: {cache: false, persist: true}

  discretize:
    cmd: snakemake --cores all discretize
    params: [discretize]
    deps:
      - results/manifests/scores.json
      - src/svmcrf/features/bins.py
      - src/svmcrf/pipeline/jobs/discretize.py
    outs:
      - results/manifests/discretize.json: {cache: false, persist: true}

  features:
    cmd: snakemake --cores all features
    params: [features]
    deps:
      - results/manifests/discretize.json
      - src/svmcrf/chain/padding.py
      - src/svmcrf/chain/patterns.py
      - src/svmcrf/features
      - src/svmcrf/pipeline/jobs/features.py
    outs:
      - results/manifests/features.json: {cache: false, persist: true}

  crf:
    cmd: snakemake --cores all crf
    params: [crf]
    deps:
      - results/manifests/features.json
      - src/svmcrf/chain
      - src/svmcrf/learners
      - src/svmcrf/model/labeller.py
      - src/svmcrf/pipeline/jobs/crf.py
      - src/svmcrf/pipeline/jobs/crf_choice.py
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
      - src/svmcrf/arrays.py
      - src/svmcrf/chain
      - src/svmcrf/compiled.py
      - src/svmcrf/data
      - src/svmcrf/errors.py
      - src/svmcrf/evaluation
      - src/svmcrf/features
      - src/svmcrf/learners
      - src/svmcrf/model
      - src/svmcrf/parallel.py
      - src/svmcrf/pipeline
      - src/svmcrf/scorers
      - src/svmcrf/settings.py
      - src/svmcrf/storage
      - src/svmcrf/validation.py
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
