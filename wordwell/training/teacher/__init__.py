"""Learning from a pretrained sentence encoder. It runs in the job alone, and leaves only static rows."""
