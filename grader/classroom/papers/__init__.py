"""Pages of questions that differ by student, to print, and their key."""
