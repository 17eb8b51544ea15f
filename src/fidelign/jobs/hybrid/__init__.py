"""Translating with a memory, a glossary and an engine together."""
