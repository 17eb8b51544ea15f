"""The phrase-based translator (Koehn, Och and Marcu 2003). It needs no torch."""
