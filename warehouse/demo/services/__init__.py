"""How each public service answers, quirks included. One module a service."""
