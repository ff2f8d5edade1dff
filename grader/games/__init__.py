"""Trees and games, for suites and drawings. Standard library only."""
