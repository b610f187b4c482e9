"""Parts of the pages under Operate."""
