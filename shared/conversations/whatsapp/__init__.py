"""Conversations that members hold on WhatsApp: whose a chat is, and what is sent to it."""
