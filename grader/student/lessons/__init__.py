"""Learning: lessons, their pages, step-throughs, and playing against a program."""
