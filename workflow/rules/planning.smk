# Every rule that runs a job inherits from this one. Its parameters are functions of `input` or
# `output`, because Snakemake does not record those, and recording one makes it import pandas.
rule job:
    log:
        "results/logs/job.txt",
    conda:
        own_environment
    threads: 1
    params:
        job=job_spec,
        part=lambda wildcards, output: targets.planner.job(wildcards.key).values.get("part", ""),
    message:
        "{rule} {params.part} ({wildcards.key})"
    shell:
        python("jobs {params.job:q} {threads}")


# Every rule that writes to a fixed path inherits from this one. `localrule` is not inherited.
rule publishing:
    log:
        "results/logs/publishing.txt",
    conda:
        own_environment
    params:
        module=lambda wildcards, output: "publishing",
    message:
        "{rule}"
    shell:
        python_on_spec("{params.module}")


# Waits while another run has locked the store. It is a job, so that a dry run does not wait.
checkpoint wait_for_store:
    input:
        lambda wildcards: as_they_are([targets.turn_marker()]),
    output:
        STORE / ".specs/turns/{turn}.given",
    log:
        STORE / ".specs/turns/{turn}.txt",
    localrule: True
    conda:
        own_environment
    params:
        store=lambda wildcards, output: Path(output[0]).parents[2],
    message:
        "Waiting for another run to finish with {params.store}"
    shell:
        python("locking {params.store:q}", then="touch {input:q} {output:q}")


# Runs if a rule of the user's makes a file that the parameters name. Keys are made after it.
checkpoint check_files:
    input:
        files=lambda wildcards: as_they_are(targets.user_files),
        spec=STORE / ".specs/files.json",
    output:
        STORE / ".specs/files.checked",
    log:
        "results/logs/check_files.txt",
    localrule: True
    conda:
        own_environment
    message:
        "{rule}"
    shell:
        python_on_spec("main_run", then="touch {output:q}")


# Fails if such a file is missing and no rule makes it. Snakemake alone would keep the old results.
use rule publishing as refuse_files with:
    input:
        spec=STORE / ".specs/files.json",
    output:
        STORE / ".specs/files.checked",
    log:
        "results/logs/check_files.txt",
    localrule: True
    params:
        module=lambda wildcards, output: "main_run",
    message:
        "A file that the parameters name is missing, and no rule makes it"


ruleorder: check_files > refuse_files
