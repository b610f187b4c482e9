"""The steps that `benchmarks.interfaces` times, and the files and studies that they need."""
