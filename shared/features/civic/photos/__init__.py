"""Photos sent as evidence. Only `cleaning` imports Pillow, which the chat's turn must not pay for."""
