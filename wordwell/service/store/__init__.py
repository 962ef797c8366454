"""What is kept, in a folder or in S3: corpora, models and aliases."""
