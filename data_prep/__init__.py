"""Dataset readers, the training store and the generated demo videos."""
