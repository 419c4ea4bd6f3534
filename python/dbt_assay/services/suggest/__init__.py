"""`assay suggest`: settings and expectations that a stored profile supports."""
