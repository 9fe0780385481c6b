"""One turn of a conversation. Start at `turn`."""
