"""The engineer's use cases: studies, their leaderboards and their runs."""
