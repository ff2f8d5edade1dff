"""A class's programs play one another, and are rated. It changes no mark."""
