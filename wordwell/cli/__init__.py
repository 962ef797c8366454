"""The `wordwell` command."""
