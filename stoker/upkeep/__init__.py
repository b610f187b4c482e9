"""Looking after the disk: backups, its use, and deleting."""
