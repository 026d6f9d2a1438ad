# A public data set, checked by hash. It runs locally, as a cluster's nodes may be offline.
use rule job as download_dataset with:
    input:
        session.inputs("download"),
    output:
        session.outputs("download"),
    log:
        session.log("download"),
    localrule: True
    resources:
        mem_mb=500,


# A user's own files.
use rule job as download_files with:
    input:
        session.inputs("read"),
    output:
        session.outputs("read"),
    log:
        session.log("read"),
    resources:
        mem_mb=2000,
