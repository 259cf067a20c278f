"""Files that Winded reads and writes itself."""
