"""One organism in a world of the user's own: step by step, or through a list of events."""
