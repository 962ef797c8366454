"""What all compiled code shares: the kernel decorator, explicit vectors, aligned memory."""
