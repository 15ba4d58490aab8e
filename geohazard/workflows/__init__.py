"""One module per user task: files in, files out."""
