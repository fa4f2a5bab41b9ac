"""Checks for operator authors."""
