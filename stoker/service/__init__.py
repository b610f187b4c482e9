"""The use cases of the control room."""
