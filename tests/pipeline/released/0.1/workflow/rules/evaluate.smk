# One configuration's metrics on each fold.
use rule job as evaluate_folds with:
    input:
        session.inputs("evaluate"),
    output:
        session.outputs("evaluate"),
    log:
        session.log("evaluate"),
    resources:
        mem_mb=500,


# The report, the plots' data and the table of predictions.
use rule job as evaluate_report with:
    input:
        session.inputs("report"),
    output:
        session.outputs("report"),
    log:
        session.log("report"),
    resources:
        mem_mb=1000,


# Only for a user's own files: the model fitted on all of them.
use rule job as evaluate_export with:
    input:
        session.inputs("export"),
    output:
        session.outputs("export"),
    log:
        session.log("export"),
    resources:
        mem_mb=1000,
