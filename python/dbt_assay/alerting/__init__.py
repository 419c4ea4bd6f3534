"""Pure functions from history to findings, alerts and incidents. `findings` and `conclusion` are the entry points."""
