"""A bot that checks the data when asked, and reports to a few known chats."""
