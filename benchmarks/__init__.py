"""`make bench`: the warehouse and its peers on the same generated rows, side by side."""
