"""From a file's text to sentences or sequences: plain text, tables, JSON and Parquet."""
