"""A submission that can be called, one call at a time or in bulk. Nothing here imports pytest."""
