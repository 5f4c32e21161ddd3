"""What the sources' readers share: from a file as it was saved to typed rows."""
