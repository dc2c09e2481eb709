"""The functions of the top-level namespace."""
