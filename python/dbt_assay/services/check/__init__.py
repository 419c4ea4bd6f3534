"""`assay check` and `assay backtest`: reading history in batches for the policies to judge."""
