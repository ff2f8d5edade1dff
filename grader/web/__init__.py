"""What the local pages share: a small server, and a way to work in another process."""
