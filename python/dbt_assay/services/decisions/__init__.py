"""What people decide about alerts, scans and policies."""
