"""A trained model: its predictors, intervals and file, and the step from rows to results."""
