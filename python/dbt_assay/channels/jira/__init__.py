"""Jira, which gets one ticket for each incident in place of digests."""

from dbt_assay.channels.jira.tickets import JiraSender

__all__ = ["JiraSender"]
