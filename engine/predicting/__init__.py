"""From a shift's raw rows to predictions, and how far to trust them."""
