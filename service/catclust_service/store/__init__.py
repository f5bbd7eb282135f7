"""What outlives a process: rows in a database, and files in the data folder."""
