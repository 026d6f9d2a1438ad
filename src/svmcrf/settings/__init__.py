"""The declarations of all settings, and the code that checks and resolves a user's values."""
