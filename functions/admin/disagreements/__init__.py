"""Articles that disagree with each other or with the contacts, and articles whose dates have passed."""
