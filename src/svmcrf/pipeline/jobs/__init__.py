"""One file-to-file module for each kind of job. Each imports only what its job needs."""
