"""The replies that only #project gives."""
