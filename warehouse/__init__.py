"""A data warehouse in which every number can be traced to the bytes it came from."""
