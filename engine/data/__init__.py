"""Tables of tags, their timelines and gaps, and the split."""
