"""Widgets and charts that the pages are made of."""
