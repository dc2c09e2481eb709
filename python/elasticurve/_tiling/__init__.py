"""Splits a job into tiles for any backend: ``out=`` and ``executor=``."""
