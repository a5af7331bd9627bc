"""Debug two-arm robot rigs from a notebook."""
