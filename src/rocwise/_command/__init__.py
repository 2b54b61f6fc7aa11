"""The `rocwise` command."""
