# Searches for a chain, on the out-of-fold scores of the first stage that was selected.
use rule job as crf_method with:
    input:
        data=stored(*INPUTS),
        parts=stored("split/*/parts.npz"),
        first_stage=stored("svm/*/method_choice.json", "svm/*/out_of_fold.npz"),
    output:
        chain_choice=STORE / "crf/{key}/chain_choice.json",
    log:
        STORE / "crf/{key}/log.txt",
    threads: share_of_cores
    resources:
        mem_mb=4000,


# Selects among the candidates of the stages after the first, on one fold's validation split.
use rule job as crf_select with:
    input:
        data=stored(*INPUTS),
        parts=stored("split/*/parts.npz"),
        choices=stored("svm/*/*_choice.json", "crf/*/chain_choice.json"),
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
        choices=stored("crf/*/*_choice.json"),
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
