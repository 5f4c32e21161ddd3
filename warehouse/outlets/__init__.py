"""What leaves the warehouse. Outlets read releases, the ledger and the journal, and change no data."""
