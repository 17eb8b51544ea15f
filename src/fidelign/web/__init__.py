"""The page and the JSON API that ``review`` and ``serve`` offer."""
