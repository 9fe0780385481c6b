"""Photos sent as evidence. Only `sanitiser` imports Pillow, which the chat's turn must not pay for."""
