"""Training in the background, on this machine's cores or on a cluster."""
