"""Utilities that know nothing about curves."""
