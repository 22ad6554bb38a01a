"""Parsers for kinds of label file. The readers know where in a dataset these lie."""
