"""The implementations of a comparison: CPU solvers, CUDA kernels and learned networks."""
