"""What Stoker hands over as files: Excel workbooks and CSV."""
