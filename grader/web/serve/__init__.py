"""`grade serve`: the course as live pages, beside the student's own editor."""
