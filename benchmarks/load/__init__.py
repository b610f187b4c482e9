"""A shared server under load: many browsers, many jobs, and a long queue."""
