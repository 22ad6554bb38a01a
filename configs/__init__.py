"""One YAML file per preset and stage."""
