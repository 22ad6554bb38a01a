"""Generated videos of a reef, so that everything can be tried with no download."""

from data_prep.demo.layouts import write_demo, write_ilsvrc

__all__ = ["write_demo", "write_ilsvrc"]
