"""Short digests, for noticing change."""

import hashlib


def digest(*parts: object) -> bytes:
    """The parts' reprs must not vary between runs."""
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).digest()
