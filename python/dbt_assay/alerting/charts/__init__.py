"""Charts of alerts. Bands are not stored, so the code that judged a series works them out again."""
