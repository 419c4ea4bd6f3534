"""From history to alerts, in pure functions: one module a family of policies."""
