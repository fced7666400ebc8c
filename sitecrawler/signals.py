"""Our own signals, with their arguments. The middlewares send theirs whether or not a run listens."""

host_seen = object()  # host, pace: it was just made, and a listener may restore an earlier run's pauses
host_paused = object()  # host, pace
robots_unavailable = object()  # origin: a listener may return the last good RobotsFile

url_requested = object()  # url, depth: other code asked for a page, and left it to us to read
job_abandoned = object()  # job: its request has left the engine, and nothing was stored

crawl_failed = object()  # error: the run must end
aborting = object()  # whatever is in flight must end now
run_ended = object()  # is_sound: the database is still open, but can be read only if this is true
