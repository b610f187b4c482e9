"""Every algorithm: reading, cleaning, networks, searches, training and evaluation."""
