"""Where the header is, which platform wrote the file, and which columns belong together."""
