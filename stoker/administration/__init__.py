"""The administrator's use cases: accounts, the audit trail and the disk."""
