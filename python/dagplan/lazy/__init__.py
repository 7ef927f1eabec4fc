"""Plans lazy arrays for the contexts: caches the plans, and coordinates the ranks."""
