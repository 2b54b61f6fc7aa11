"""Every figure, drawn with Matplotlib on axes that the caller provides."""
