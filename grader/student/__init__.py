"""A student's own work, as the commands and the local pages find, grade and follow it."""
