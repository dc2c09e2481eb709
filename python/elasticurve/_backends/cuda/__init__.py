"""The CUDA backend. CuPy owns device memory and streams."""
