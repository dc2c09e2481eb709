"""Curves, collections, options and results."""
