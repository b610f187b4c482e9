"""Parts of the pages under Build."""
