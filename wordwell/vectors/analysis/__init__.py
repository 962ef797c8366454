"""Models as a whole: alignment, drift, clusters, axes and maps."""
