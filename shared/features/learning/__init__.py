"""How admins keep articles current and teach the desk what it missed. docs/learning.md is the manual."""
