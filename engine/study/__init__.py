"""What is to be modelled: the cleaning, and the proposal of inputs and rules."""
