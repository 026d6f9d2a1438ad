# Fits the bins to one split's training scores.
use rule job as discretize_fold with:
    input:
        choices=stored("crf/*/crf_choice.json"),
        scores=stored("scores/*/fit_scores.npz"),
    output:
        bins=STORE / "discretize/{key}/bins.npz",
    log:
        STORE / "discretize/{key}/log.txt",
    resources:
        mem_mb=1000,
