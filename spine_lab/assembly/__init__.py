"""Joins the debugger to what it runs on."""
