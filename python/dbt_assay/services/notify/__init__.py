"""Telling people: one neutral digest, and the channels that carry it."""
