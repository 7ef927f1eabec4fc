"""Plans lazy arrays: traces functions, caches the plans, and coordinates the ranks."""
