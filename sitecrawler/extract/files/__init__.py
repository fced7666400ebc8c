"""PDF, office, CSV and Markdown files. These are read only in the child process."""
