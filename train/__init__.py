"""Trains the four networks: sampling, Lightning modules, the cascade and the commands."""
