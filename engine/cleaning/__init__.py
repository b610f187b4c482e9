"""From a table of tags to rows that a model can use, with a reason for every row left out."""
