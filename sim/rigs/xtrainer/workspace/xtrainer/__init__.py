"""What the launcher and the client are made of."""
