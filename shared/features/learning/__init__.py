"""How admins keep articles current and teach the desk what it missed. docs/staff.md is the manual."""
