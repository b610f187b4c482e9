"""The `auto` method: candidates race on later rows, and the survivors are blended."""
