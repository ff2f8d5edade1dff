"""Creates an exercise, for `grade new`."""
