"""Model selection: choosing on validation data whatever the user has left open."""
