"""`assay scan` and `assay validate`: running the scan models, and what came of it."""
