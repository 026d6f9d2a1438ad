# Searches for a first stage on one fold's training sequences, unless choose.effort is none.
use rule job as svm_method with:
    input:
        data=stored(*INPUTS),
        parts=stored("split/*/parts.npz"),
    output:
        method_choice=STORE / "svm/{key}/method_choice.json",
        out_of_fold=STORE / "svm/{key}/out_of_fold.npz",
    log:
        STORE / "svm/{key}/log.txt",
    threads: share_of_cores
    resources:
        mem_mb=4000,


# Selects among the first stage's candidates, on one fold's validation split.
use rule job as svm_select with:
    input:
        data=stored(*INPUTS),
        parts=stored("split/*/parts.npz"),
        method=stored("svm/*/method_choice.json"),
    output:
        svm_choice=STORE / "svm/{key}/svm_choice.json",
    log:
        STORE / "svm/{key}/log.txt",
    threads: share_of_cores
    resources:
        mem_mb=2000,


# Fits a share of one first stage's machines, if svm.jobs is above 1.
use rule job as svm_shard with:
    input:
        data=stored(*INPUTS),
        parts=stored("split/*/parts.npz"),
        choices=stored("svm/*/*_choice.json", "crf/*/crf_choice.json"),
    output:
        shard=STORE / "svm/{key}/shard.npz",
    log:
        STORE / "svm/{key}/log.txt",
    resources:
        mem_mb=1000,


# Fits one split's first stage, or joins its shards.
use rule job as svm_fold with:
    input:
        data=stored(*INPUTS),
        parts=stored("split/*/parts.npz"),
        choices=stored("svm/*/*_choice.json", "crf/*/crf_choice.json"),
        shards=stored("svm/*/shard.npz"),
    output:
        first_stage=STORE / "svm/{key}/first_stage.npz",
    log:
        STORE / "svm/{key}/log.txt",
    threads: share_of_cores
    resources:
        mem_mb=1000,
