"""Refiners move a network's weights downhill.

Each is a generator of weights and their training error: first the start, then one pair per epoch,
until it can do no better. `refinement` owns the loop and decides when to stop sooner.
"""
