# Measures one configuration on each fold.
use rule job as evaluate_folds with:
    input:
        data=stored("download/*/dataset.npz", "download/*/sequences.npz"),
        parts=stored("split/*/parts.npz"),
        choices=stored("svm/*/*_choice.json", "crf/*/*_choice.json"),
        labels=stored("crf/*/predicted.npz", "crf/*/confidence.npz"),
        histories=stored("crf/*/history.json"),
    output:
        folds=STORE / "evaluate/{key}/folds.json",
    log:
        STORE / "evaluate/{key}/log.txt",
    resources:
        mem_mb=500,


# Writes the metrics, the report, the plots' data, the tables of predictions and the final settings.
use rule job as evaluate_report with:
    input:
        data=stored("download/*/dataset.npz", "download/*/sequences.npz"),
        reading=stored("download/*/reading.npz", "download/*/warnings.json"),
        parts=stored("split/*/parts.npz"),
        labels=stored("crf/*/predicted.npz", "crf/*/confidence.npz"),
        folds=stored("evaluate/*/folds.json"),
        model=stored("evaluate/*/model.npz"),
        choices=stored("svm/*/*_choice.json", "crf/*/*_choice.json"),
    output:
        metrics=STORE / "evaluate/{key}/metrics.json",
        summary=STORE / "evaluate/{key}/summary.json",
        closing=STORE / "evaluate/{key}/closing.txt",
        report=STORE / "evaluate/{key}/report.html",
        resolved=STORE / "evaluate/{key}/resolved.yaml",
        predictions=STORE / "evaluate/{key}/predictions.csv",
        sequences=STORE / "evaluate/{key}/sequences.csv",
        groups=STORE / "evaluate/{key}/groups.csv",
        accuracy=STORE / "evaluate/{key}/accuracy.csv",
        training=STORE / "evaluate/{key}/training.csv",
        confusion=STORE / "evaluate/{key}/confusion.csv",
    log:
        STORE / "evaluate/{key}/log.txt",
    resources:
        mem_mb=1000,


# Writes the model file of one split: the first fold, or all of a user's files.
use rule job as evaluate_export with:
    input:
        data=stored("download/*/dataset.npz", "download/*/sequences.npz"),
        parts=stored("split/*/parts.npz"),
        reading=stored("download/*/reading.npz"),
        viewers=stored("split/*/viewers.npz"),
        choices=stored("svm/*/*_choice.json", "crf/*/*_choice.json"),
        first_stage=stored("svm/*/first_stage.npz"),
        labeller=stored("crf/*/labeller.npz"),
    output:
        model=STORE / "evaluate/{key}/model.npz",
    log:
        STORE / "evaluate/{key}/log.txt",
    resources:
        mem_mb=1000,


# Tags one file of data.predict with that model. Its key hashes the file.
use rule job as evaluate_tag with:
    input:
        model=stored("evaluate/*/model.npz"),
    output:
        tagged=STORE / "evaluate/{key}/tagged.txt",
        warnings=STORE / "evaluate/{key}/warnings.txt",
    log:
        STORE / "evaluate/{key}/log.txt",
    resources:
        mem_mb=2000,
