# Copies the current configuration's files out of the store. Each copy is replaced in one step,
# so `update` keeps the old one until then. results/current/ is brought up to date with them.
use rule publishing as publish_results with:
    input:
        files=needs("publish"),
        spec=spec("publish"),
    output:
        metrics=update(report("results/metrics.json", "../report/metrics.rst", "Results")),
        summary=update("results/summary.json"),
        report=update(report("results/report.html", "../report/report.rst", "Results")),
        predictions=update("results/predictions.csv"),
        sequences=update("results/sequences.csv"),
        groups=update("results/groups.csv"),
        model=update("results/model.npz"),
        resolved=update("results/resolved.yaml"),
        accuracy=update("results/plots/accuracy.csv"),
        training=update("results/plots/training.csv"),
        confusion=update("results/plots/confusion.csv"),
    log:
        "results/logs/publish_results.txt",
    localrule: True


use rule publishing as publish_tagged with:
    input:
        files=needs("tagged"),
        spec=spec("tagged"),
    output:
        update("results/tagged/{name}"),
    log:
        "results/logs/tagged/{name}.txt",
    localrule: True
