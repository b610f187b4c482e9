"""What a running server holds: its settings, stored objects, job queue and backups."""
