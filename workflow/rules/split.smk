# Splits the sequences into folds, and each training set again for validation.
use rule job as split_parts with:
    input:
        data=stored("download/*/dataset.npz", "download/*/sequences.npz"),
    output:
        parts=STORE / "split/{key}/parts.npz",
    log:
        STORE / "split/{key}/log.txt",
    resources:
        mem_mb=500,


# Puts all the data through the encoder and the gazetteers, if any. Every fold shares the result.
use rule job as split_view with:
    input:
        data=stored("download/*/dataset.npz", "download/*/sequences.npz"),
    output:
        viewed=STORE / "split/{key}/viewed.npz",
        viewers=STORE / "split/{key}/viewers.npz",
    log:
        STORE / "split/{key}/log.txt",
    threads: lambda wildcards: targets.planner.threads(workflow, wildcards.key, alone=True)
    resources:
        mem_mb=4000,
