"""WhatsApp as a way to ask. It is served here so that the web chat's functions load none of it."""
