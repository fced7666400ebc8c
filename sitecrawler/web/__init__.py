"""`sitecrawler serve`: a search page and a JSON API, over an index that follows the crawls."""
