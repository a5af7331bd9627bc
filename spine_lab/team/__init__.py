"""The teaming loop: who in a mixed team does what, and when."""
