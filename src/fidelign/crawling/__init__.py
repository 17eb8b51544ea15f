"""Fetching a site politely."""
