"""Folders and YAML to courses, exercises and workspaces."""
