"""The pages: what they show (`content`, `summary`, `dataset`), and the document that shows it."""
