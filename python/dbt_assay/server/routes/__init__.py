"""The API. A route checks the user's role, and then reads the snapshot or calls a service."""
