"""When each row was sampled."""
