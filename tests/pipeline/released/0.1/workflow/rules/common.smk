import sys


wildcard_constraints:
    key="[0-9a-f]+",


rule job:
    """What every rule that does work inherits. A job reads all it needs from its job.json."""
    log:
        "results/logs/job.txt",
    conda:
        "../../environment.yml"
    threads: 1
    params:
        python=sys.executable,
        job=session.job_file,
        part=session.part,
    message:
        "{rule} {params.part} ({wildcards.key})"
    shell:
        "trap '' INT; "
        "exec {params.python:q} -m svmcrf.pipeline.jobs {params.job:q} {threads} > {log:q} 2>&1"
