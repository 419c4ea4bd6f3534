"""Running, listing and cancelling jobs."""
