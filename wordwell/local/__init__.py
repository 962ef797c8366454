"""Training, loading and saving in the caller's process, with no service."""
