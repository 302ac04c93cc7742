"""What each symbol is: from `let` and `given` lines, and else by a named convention."""
