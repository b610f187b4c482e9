"""The control room's use cases: sensors, their shifts, health and retraining."""
