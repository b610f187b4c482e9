"""Parts of the pages under Manage."""
