"""The language server. It reads each edit at once, and has other processes check it."""
