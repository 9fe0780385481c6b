"""Telling people by WhatsApp and e-mail. An alert is queued with its cause, and sent from the queue."""
