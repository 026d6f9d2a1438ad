# Selects among the candidates of the stages after the first, on one fold's validation split.
use rule job as crf_select with:
    input:
        data=stored(*INPUTS),
        parts=stored("split/*/parts.npz"),
        choice=stored("svm/*/*_choice.json"),
        first_stage=stored("svm/*/first_stage.npz"),
        scores=stored("scores/*/fit_scores.npz", "scores/*/apply_scores.npz"),
    output:
        crf_choice=STORE / "crf/{key}/crf_choice.json",
    log:
        STORE / "crf/{key}/log.txt",
    threads: share_of_cores
    resources:
        mem_mb=2000,


# Fits the second stage on one split, and labels the sequences that the split holds out.
use rule job as crf_fold with:
    input:
        data=stored(*INPUTS),
        parts=stored("split/*/parts.npz"),
        choices=stored("svm/*/method_choice.json", "crf/*/crf_choice.json"),
        scores=stored("scores/*/fit_scores.npz", "scores/*/apply_scores.npz"),
        features=stored("features/*/features.npz"),
    output:
        labeller=STORE / "crf/{key}/labeller.npz",
        predicted=STORE / "crf/{key}/predicted.npz",
        confidence=STORE / "crf/{key}/confidence.npz",
        history=STORE / "crf/{key}/history.json",
    log:
        STORE / "crf/{key}/log.txt",
    threads: share_of_cores
    resources:
        mem_mb=2000,
