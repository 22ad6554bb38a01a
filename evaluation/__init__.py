"""Benchmark protocols, their result files and scores, and the report."""
