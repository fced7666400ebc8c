"""A crawl in the forms that language models take: a folder of Markdown, and an MCP server."""
