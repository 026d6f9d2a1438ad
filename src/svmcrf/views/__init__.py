"""Views: transformations that turn items into the columns that a model reads."""
