"""From a prepared study to a model, whatever the method."""
