"""Sentence encoders, natively and in the page."""
