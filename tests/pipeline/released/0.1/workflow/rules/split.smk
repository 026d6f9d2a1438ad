# The sequences of every fold, of its validation part, and of all the data.
use rule job as split_parts with:
    input:
        session.inputs("split"),
    output:
        session.outputs("split"),
    log:
        session.log("split"),
    resources:
        mem_mb=500,
