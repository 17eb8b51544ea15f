"""Glossaries and the translation of compounds."""
