"""What every room uses: errors, typed settings, language, formatting and array helpers."""
