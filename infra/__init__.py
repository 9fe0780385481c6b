from pathlib import Path

NEW_DESK = Path(__file__).parent / "new_desk"
"""The files that a new desk starts from."""
