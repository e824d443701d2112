"""Complete figures of a run. `ammon.figures.choice` selects them from the run's contents."""
