"""The declarations of a model's settings, and the rules for which of them go together."""
