"""What a model's results mean: comparison, explanation, health, advice and figures."""
