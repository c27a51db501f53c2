"""What dev.py, the tests and the benchmarks need and the product does not."""
