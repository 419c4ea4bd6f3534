"""The Investigator: the patterns and values of a column, and the rows that break rules."""
