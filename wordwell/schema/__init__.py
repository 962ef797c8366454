"""Every option, request, answer and record, for the server, the client and the command line. No NumPy."""
