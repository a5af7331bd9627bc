"""Trials of the debugger on scenarios, and their scores."""
