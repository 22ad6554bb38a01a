"""From stores to crops. Every sample is a function of a seed and its position in the run."""
