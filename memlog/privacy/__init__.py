"""Keeping things out of the memory, and getting them out."""
