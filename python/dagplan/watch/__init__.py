"""Follows a whole Python program, to publish its status and to profile it."""
