"""The `warehouse` command. Each command imports what it needs when it runs, so that small ones start at once."""
