"""How wrong a prediction may be, and what earlier measurements can put right."""
