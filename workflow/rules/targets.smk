# A target for each earlier stage, which DVC calls. It writes the stage's manifest.
for stage in ("download", "split", "svm", "scores", "discretize", "features", "crf"):

    rule:
        name:
            stage
        input:
            files=needs(stage),
            spec=spec(stage),
        log:
            f"results/logs/{stage}.txt",
        localrule: True
        conda:
            own_environment
        message:
            "{rule}"
        shell:
            python_on_spec("publishing")


# A target for each study. Its tables are drawn from the store each time.
for study in studies():

    rule:
        name:
            study
        input:
            files=needs("study", study),
            spec=spec("study", study),
        output:
            table=update(f"results/studies/{study}/table.csv"),
            page=update(f"results/studies/{study}/README.md"),
        log:
            f"results/logs/{study}.txt",
        localrule: True
        conda:
            own_environment
        message:
            "{rule}"
        shell:
            python_on_spec("costs")
