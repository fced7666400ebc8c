"""PDF, office and Markdown files. These are read only in the child process."""
