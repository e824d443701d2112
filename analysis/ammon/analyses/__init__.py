"""Measures of a whole run, with labelled results. `ammon.api` exports them."""
