"""Dead times and slow responses: applying them, and finding them in training rows."""
