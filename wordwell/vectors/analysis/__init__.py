"""Models as a whole: alignment, drift and maps."""
