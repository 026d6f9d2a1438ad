"""What a user can set: the schema of all keys, checking and resolving values, and `params.yaml`."""
