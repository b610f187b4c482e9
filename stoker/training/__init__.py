"""The one way to train a model, for the pages, the command line and Python."""
