"""What lets a suite use code that runs in another process, and notices where it cannot."""
