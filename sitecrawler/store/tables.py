"""The tables that hold what is known of a URL, for the code that deletes one. undo.py lists what a visit writes."""

#: Each has a source and a target.
REFERENCES = ("edges", "attachments", "entries")
#: Beside its copy and its links. By table, the column that holds its id.
OF_A_URL = {
    "fetch_log": "resource",
    "versions": "resource",
    "siblings": "resource",
    "weights": "id",
    "renderings": "id",
    "markups": "id",
}
