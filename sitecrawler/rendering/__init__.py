"""Running a page's scripts in Chromium. Needs the extra `render`, and is imported only when asked for."""
