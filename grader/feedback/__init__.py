"""The smallest input that a submission gets wrong, and the mistake that it behaves like."""
