"""Plans what `assay prune` and `assay forget` delete or rewrite, as a list of statements. Start at prune or forget."""
