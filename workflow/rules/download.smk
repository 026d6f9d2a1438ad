# Fetches a public data set. It runs locally, as a cluster's nodes may be offline.
use rule job as download_dataset with:
    output:
        dataset=STORE / "download/{key}/dataset.npz",
    log:
        STORE / "download/{key}/log.txt",
    localrule: True
    resources:
        mem_mb=500,


# Turns one recording into frames. Its key hashes no label, so it outlasts changes to the others.
use rule job as download_frames with:
    input:
        ancient(STORE / ".specs/files.checked"),
    output:
        frames=STORE / "download/{key}/frames.npz",
        warnings=STORE / "download/{key}/frame_warnings.json",
    log:
        STORE / "download/{key}/log.txt",
    resources:
        mem_mb=1000,


# Reads a user's own files. Its key hashes them, so it waits for any rule that makes one.
use rule job as download_files with:
    input:
        ancient(STORE / ".specs/files.checked"),
        frames=stored("download/*/frames.npz", "download/*/frame_warnings.json"),
    output:
        sequences=STORE / "download/{key}/sequences.npz",
        reading=STORE / "download/{key}/reading.npz",
        warnings=STORE / "download/{key}/warnings.json",
    log:
        STORE / "download/{key}/log.txt",
    resources:
        mem_mb=2000,
