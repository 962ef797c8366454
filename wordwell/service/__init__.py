"""What the API and the workers share: settings, storage, records and the queue."""
