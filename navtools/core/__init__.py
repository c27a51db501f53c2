"""Errors, jobs, and what is out of date."""
