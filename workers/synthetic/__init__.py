"""Generated matches with their truth, for tests, benchmarks and the demo."""
