"""`assay serve`. Only `app` and `routes` need the extra `server`."""

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8400
