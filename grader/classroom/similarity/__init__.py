"""How alike programs are, from their text alone. See "Similar work" in docs/architecture.md."""
