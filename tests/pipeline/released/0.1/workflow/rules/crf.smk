# Only where a later section than svm has candidates: one fold's choice among them.
use rule job as crf_select with:
    input:
        session.inputs("crf_choice"),
    output:
        session.outputs("crf_choice"),
    log:
        session.log("crf_choice"),
    threads: session.threads
    resources:
        mem_mb=2000,


# One part's second stage, and its predictions.
use rule job as crf_fold with:
    input:
        session.inputs("crf"),
    output:
        session.outputs("crf"),
    log:
        session.log("crf"),
    threads: session.threads
    resources:
        mem_mb=2000,
