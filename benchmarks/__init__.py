"""Speed and memory, each beside its peer. Run one with `python -m benchmarks.NAME --help`."""
