"""Our own signals, with their arguments. Each tells of an event, to whoever listens."""

crawl_failed = object()  # error: the run must end
aborting = object()  # whatever is in flight must end now
run_ended = object()  # is_sound: the database is still open, but can be read only if this is true
