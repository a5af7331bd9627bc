"""What every loop shares: errors, file loading, the journal and the shipped data."""
