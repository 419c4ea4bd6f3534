"""Jira tickets: one for each incident."""
