"""The steps between a network's matrix products, which on a CPU would cost more than those do.

Each is a Numba kernel for CPU tensors whose width is a multiple of ``lanes.WIDTH``. For any other
tensor it is torch's own operators, which the tests also hold the kernel to.
"""
