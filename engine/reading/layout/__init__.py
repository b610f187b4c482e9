"""Where a sheet keeps its names, its data rows and its tags."""
