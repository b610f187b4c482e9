"""What is stored, put as the tables and sentences that people read."""
