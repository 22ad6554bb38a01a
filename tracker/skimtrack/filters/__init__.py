"""Correlation filters and the hand-made features that they run on."""
