"""Generated data in each public source's wire format, and a local server that stands in for the sources."""
