"""The port beside R and its fastest peers. Run with ``python -m benchmarks``."""
