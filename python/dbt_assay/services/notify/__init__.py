"""Sending alerts to their channels, testing a channel, and the commands for Jira tickets."""
