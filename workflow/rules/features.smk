# Finds one split's attributes, and lays out the blocks of weights that they index.
use rule job as features_fold with:
    input:
        data=stored(*INPUTS),
        parts=stored("split/*/parts.npz"),
        choices=stored("crf/*/*_choice.json"),
        scores=stored("scores/*/fit_scores.npz"),
        bins=stored("discretize/*/bins.npz"),
    output:
        features=STORE / "features/{key}/features.npz",
    log:
        STORE / "features/{key}/log.txt",
    resources:
        mem_mb=1000,
