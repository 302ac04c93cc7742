"""Arguments, printing and exit status. Each command loads on demand."""
