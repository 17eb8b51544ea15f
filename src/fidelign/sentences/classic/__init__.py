"""The three methods of Groves' slides, each as its paper has it, on the shared lattice."""
