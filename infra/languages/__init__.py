"""Starting a language's file."""
