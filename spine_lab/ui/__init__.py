"""The user interface: consoles, reports, plots, and text for the terminal."""
