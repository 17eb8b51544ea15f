"""The commands, as functions. Each joins file formats to one or more stages.

A job imports NumPy, Numba or torch only once it needs them, so that a mistake is reported at once.
"""
