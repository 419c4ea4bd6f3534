"""The nouns, as typed records, and `assay.yml`. Nothing here does I/O."""
