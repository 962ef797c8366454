"""From an upload to text: archives, compression and character sets."""
