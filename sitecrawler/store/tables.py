"""What each table is about, for the code that erases, prunes or salvages a URL.

A test fails until a new table is listed here.
"""

#: Each has a source and a target.
REFERENCES = ("edges", "attachments", "entries")
#: What is known of a URL beside its row and its references. By table, the column that holds its id.
OF_A_URL = {
    "contents": "id",
    "fetch_log": "resource",
    "versions": "resource",
    "siblings": "resource",
    "weights": "id",
    "renderings": "id",
    "markups": "id",
    "symptoms": "id",
    "details": "resource",
    "files": "id",
}
#: These say only that a page has changed, so they outlast `forget`. They keep its row from being pruned.
HISTORY = {"change_log": "resource", "touches": "resource"}
#: What has been learnt about a site, by its column `site`.
OF_A_SITE = ("patterns", "families", "change_rates", "lastmod_trust")
