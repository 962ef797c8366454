"""From uploaded files to token ids: readers, tokenizers, phrases."""
