"""Random secrets. Only their digests are stored, so a backup opens no session and no link."""

import hashlib
import secrets


def new_secret() -> tuple[str, str]:
    """A secret of 256 bits, and its digest."""
    secret = secrets.token_urlsafe(32)
    return secret, digest(secret)


def digest(secret: str) -> str:
    """The SHA-256 of a secret, in hexadecimal."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
