"""One Lightning module per stage, each with the data module that feeds it."""
