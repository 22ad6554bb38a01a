"""The shipped trainable weights, and the files that training hands to export."""

from importlib.resources import files
from pathlib import Path

SHIPPED = Path(str(files(__name__)))
