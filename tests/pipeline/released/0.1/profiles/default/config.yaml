# Snakemake reads this by itself.
scheduler: greedy # the default solver takes longer than most jobs
nolock: true # the store has its own lock, which waits its turn and never goes stale
rerun-incomplete: true
rerun-triggers: [mtime] # parameters and code are in the paths
drop-metadata: true
force-use-threads: true # targets publish from the process that planned the run
show-failed-logs: true
quiet: [host, reason]
