# The bins of one part's training scores.
use rule job as discretize_fold with:
    input:
        session.inputs("discretize"),
    output:
        session.outputs("discretize"),
    log:
        session.log("discretize"),
    resources:
        mem_mb=1000,
