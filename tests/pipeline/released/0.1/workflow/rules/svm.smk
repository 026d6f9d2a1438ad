# Only where the svm section has candidates: one fold's choice among them.
use rule job as svm_select with:
    input:
        session.inputs("svm_choice"),
    output:
        session.outputs("svm_choice"),
    log:
        session.log("svm_choice"),
    threads: session.threads
    resources:
        mem_mb=2000,


# Only where svm.jobs is above 1: a share of one first stage's machines.
use rule job as svm_shard with:
    input:
        session.inputs("svm_shard"),
    output:
        session.outputs("svm_shard"),
    log:
        session.log("svm_shard"),
    resources:
        mem_mb=1000,


# All the machines of one part's first stage.
use rule job as svm_fold with:
    input:
        session.inputs("svm"),
    output:
        session.outputs("svm"),
    log:
        session.log("svm"),
    threads: session.threads
    resources:
        mem_mb=1000,
