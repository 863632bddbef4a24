"""Pixels in, scores out. Nothing here knows an account, a mandate or a server."""
