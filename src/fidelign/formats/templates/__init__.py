"""Documents as templates: their text is taken out, and a translation is put in its place."""
