"""Users' files as sequences: one module a format, and `read` in front of them."""
