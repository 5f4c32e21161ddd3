"""One HTML file with all its charts and data, which opens offline."""
