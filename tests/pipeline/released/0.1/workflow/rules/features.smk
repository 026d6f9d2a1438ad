# One part's attributes, and the blocks of weights that they index.
use rule job as features_fold with:
    input:
        session.inputs("features"),
    output:
        session.outputs("features"),
    log:
        session.log("features"),
    resources:
        mem_mb=1000,
