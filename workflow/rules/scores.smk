# Scores every item of one split with the first stage.
use rule job as scores_fold with:
    input:
        data=stored(*INPUTS),
        parts=stored("split/*/parts.npz"),
        choices=stored("svm/*/*_choice.json", "crf/*/crf_choice.json"),
        first_stage=stored("svm/*/first_stage.npz"),
    output:
        fit_scores=STORE / "scores/{key}/fit_scores.npz",
        apply_scores=STORE / "scores/{key}/apply_scores.npz",
    log:
        STORE / "scores/{key}/log.txt",
    threads: share_of_cores
    resources:
        mem_mb=1000,
