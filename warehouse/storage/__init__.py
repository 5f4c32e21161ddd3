"""What the home holds: bronze, silver, releases and the journal, and the planner that compares them."""
