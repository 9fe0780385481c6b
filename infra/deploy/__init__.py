"""What each hosting platform needs, derived from the route table."""
