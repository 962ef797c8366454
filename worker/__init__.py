"""The RQ worker that runs jobs."""
