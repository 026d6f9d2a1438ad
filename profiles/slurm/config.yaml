# snakemake --profile profiles/slurm, with the extra `slurm` installed. See docs/guides/cluster.md.
executor: slurm
jobs: 100
local-cores: 2
latency-wait: 60 # seconds for a shared file system to show a new file
default-resources:
  runtime: 60 # minutes a rule; add slurm_partition and slurm_account here if your site needs them

# A submission costs more than most jobs do, so a fold's stages travel together.
# Encoding, choosing and shards are long enough to go by themselves.
groups:
  svm_fold: fold
  scores_fold: fold
  discretize_fold: fold
  features_fold: fold
  crf_fold: fold
  evaluate_folds: results
  evaluate_report: results
  evaluate_export: results
