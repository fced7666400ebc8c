"""What a visit showed about how a page is built, kept for the audit."""

import json
from dataclasses import dataclass

from sitecrawler.extract.values import Weight
from sitecrawler.frontier.rows import Row
from sitecrawler.items import Rendering
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog


@dataclass
class Measurements:
    db: Database
    run: RunLog

    def save_weight(self, row: Row, weight: Weight | None) -> None:
        if weight:
            self.db.execute(
                "INSERT INTO weights (id, first_run, inline_script, inline_style, offsets) VALUES (?1, ?2, ?3, ?4, ?5)"
                " ON CONFLICT (id) DO UPDATE SET inline_script = ?3, inline_style = ?4, offsets = ?5",
                (row.id, self.run.id, weight.inline_script, weight.inline_style, json.dumps(weight.offsets)),
            )
        elif row.good_at:
            self.db.execute("DELETE FROM weights WHERE id = ?", (row.id,))

    def save_rendering(self, row: Row, rendering: Rendering | None) -> None:
        if rendering:
            finding = {part: value for part, value in rendering._asdict().items() if value}
            before = json.loads(self.db.value("SELECT first_runs FROM renderings WHERE id = ?", row.id) or "{}")
            first_runs = {part: before.get(part, self.run.id) for part in finding}
            self.db.execute(
                "INSERT OR REPLACE INTO renderings (id, finding, first_runs) VALUES (?, ?, ?)",
                (row.id, json.dumps(finding), json.dumps(first_runs)),
            )
        elif row.good_at:
            self.db.execute("DELETE FROM renderings WHERE id = ?", (row.id,))
