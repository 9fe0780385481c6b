"""The trusted certificates, read once. Each HTTP client would otherwise spend 15 ms on its own copy."""

import ssl
from functools import cache

import httpx


@cache
def trusted() -> ssl.SSLContext:
    return httpx.create_ssl_context()
