"""What is kept on disk. Only the worker writes the index, and only the daemon the user's own data."""
