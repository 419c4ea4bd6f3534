"""A job is one run of the scan models, with its check if it has one. This layer keeps a job's state and its locks."""
