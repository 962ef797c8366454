"""The compiled training loop. `tests/training/reference.py` states the same step in plain NumPy."""
