"""Reads what a depth camera recorded, and tracks the objects in it."""
