# Every machine's score for every item of one part.
use rule job as scores_fold with:
    input:
        session.inputs("scores"),
    output:
        session.outputs("scores"),
    log:
        session.log("scores"),
    threads: session.threads
    resources:
        mem_mb=1000,
