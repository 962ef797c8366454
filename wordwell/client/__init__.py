"""A typed client for the service; `wordwell.Client` is its one public name."""
