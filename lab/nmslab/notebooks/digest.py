"""The key under which a cache stores a result."""

from hashlib import sha256


def digest(*parts: bytes) -> str:
    """A fingerprint of these byte strings."""
    return sha256(b"".join(sha256(part).digest() for part in parts)).hexdigest()
