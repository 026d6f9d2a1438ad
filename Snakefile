# download -> split -> svm -> scores -> discretize -> features -> crf -> evaluate
#
# `snakemake --cores 8` runs what params.yaml describes. Each stage, and each study in
# workflow/studies/, is a target too. docs/pipeline.md explains the store and its keys.

from svmcrf.pipeline.session import Session

session = Session(workflow, config)


include: "workflow/rules/common.smk"
include: "workflow/rules/download.smk"
include: "workflow/rules/split.smk"
include: "workflow/rules/svm.smk"
include: "workflow/rules/scores.smk"
include: "workflow/rules/discretize.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/crf.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/targets.smk"


# After the includes, each of which resets it.
workflow.default_target = "evaluate"
