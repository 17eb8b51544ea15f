"""Fidelign and its peers, side by side on the same input. Run: python -m benchmarks --help"""
