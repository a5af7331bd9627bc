"""Drafts a profile from a rig's documents, its working software and what is plugged in."""
