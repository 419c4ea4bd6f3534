"""`assay scan` and `assay validate`."""
