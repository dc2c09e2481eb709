"""File formats with a fixed structure: NumPy, TPS and HURDAT2."""
