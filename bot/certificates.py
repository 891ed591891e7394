"""Which certificates the program trusts, for Discord, the broker and downloads alike."""

import ssl
import sys

import truststore


def trust_the_system() -> None:
    """Has TLS use the system's certificates. python.org's Python on macOS has none of its own."""
    # On Linux, Python's file is the system's, and truststore would read it for each connection.
    if sys.platform != "linux" or ssl.get_default_verify_paths().cafile is None:
        truststore.inject_into_ssl()
