"""Protocols, the cached parallel runner, and the published numbers."""
