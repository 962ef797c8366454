"""Jobs from submission to outcome, and the queue."""
