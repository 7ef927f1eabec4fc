"""Seeded graphs that are compared with NumPy; docs/internals/testing.md says how to use them."""
