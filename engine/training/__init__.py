"""From a prepared study to a model: the methods, one seed's trial, and a run of seeds."""
