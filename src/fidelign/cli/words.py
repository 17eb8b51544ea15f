"""The command ``words``."""
