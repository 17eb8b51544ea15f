"""The command ``crawl``."""
