"""A build folder, read as a static host would serve it."""
