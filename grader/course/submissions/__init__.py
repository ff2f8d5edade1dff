"""Whatever a student handed in, to a submission that a host can load. Nothing here runs it."""
