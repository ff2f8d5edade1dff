"""The codec and the proxies that both ends of the pipe share. Standard library only."""
