"""From sentences to token ids: word rules, the vocabulary and phrases."""
