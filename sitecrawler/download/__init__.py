"""What the middlewares and the download handler share: a request's options and state, faults, and each host's pace."""
