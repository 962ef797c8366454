"""Everything that the API and the workers share: storage, catalog, jobs and the queue. Start at `core`."""
