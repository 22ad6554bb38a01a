"""The benchmarks' figures, each written as sums over sequences."""
