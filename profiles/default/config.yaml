# Snakemake reads this by itself. The workflow also runs under another profile, or none.
scheduler: greedy # the default solver takes longer than most jobs
max-jobs-per-timespan: 10000/10s # with the default of 1s, a long study's timers fill a core
nolock: true # the store has its own lock, which waits its turn and never goes stale
rerun-incomplete: true
quiet: [host, reason] # svmcrf then hides the lines about each job; `snakemake -p` shows them
