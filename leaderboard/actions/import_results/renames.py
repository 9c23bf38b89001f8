"""The names under which an import stores its models."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from leaderboard.changes import MODELS, Log, Rename, without_renames
from leaderboard.columns import ResponseColumns
from leaderboard.records import Alias, Change, Claim, Item, ModelDetails, Response, Run, RunKey, SamplePlace
from leaderboard.store import facts, reads
from leaderboard.store.database import Database


class Renames:
    """An import follows the stored renames. It renames no stored run, and brings back no rename that was undone."""

    def __init__(self, db: Database) -> None:
        self.db, self.log, self.names = db, facts.log(db, MODELS), facts.renames(db)
        # An export's renames that do not hold here. Its runs are read without them.
        self.refused: list[Rename] = []
        self.followed: dict[str, str] = {}  # the names that were read as others

    def meet(self, entries: Iterable[Change]) -> list[Change]:
        """Decide which of an export's renames are `refused`. Returns the entries to store."""
        theirs = Log(each for each in entries if each.benchmark == MODELS)
        runs = reads.run_keys(reads.runs(self.db)) if theirs.entries else []
        models, ours = {run.model for run in runs}, {each.id for each in self.log.standing(Rename)}
        standing, self.refused, taken = theirs.standing(Rename), [], []
        for entry in (each for each in theirs.entries if isinstance(each, Rename)):
            # An export of format 2 has only the two names.
            holds = not entry.time and self.names.get(entry.old) == self.names.get(entry.new, entry.new)
            if holds or entry.id in ours:
                continue
            is_known = entry.id in self.log.by_id
            in_use = {*models, *self.names, *(each.new for each in self.refused)}
            if entry not in standing or not (is_known or entry.old in in_use or entry.new in self.names):
                taken += [] if is_known else [replace(entry, merged=entry.merged or entry.new in models)]
            else:
                self.refused.append(entry.moving(run for run in runs if run.model == entry.old))
        return [*taken, *(each for each in theirs.keeping(taken) if each.is_undo)]

    def run(self, key: RunKey) -> RunKey:
        name = without_renames(key, self.refused).model
        if (name := self.names.get(name, name)) != key.model:
            self.followed[key.model] = name
        return key._replace(model=name)

    def item(self, item: Item | ResponseColumns) -> Item | ResponseColumns:
        """The item under its model's name here."""
        if isinstance(item, ResponseColumns):
            places = [(self.run(key), dataset) for key, dataset in item.places.values]
            return replace(item, places=replace(item.places, values=places))
        if isinstance(item, Run):
            return replace(item, key=self.run(item.key))
        if isinstance(item, Response | SamplePlace):
            return replace(item, run=self.run(item.run))
        if isinstance(item, Claim) and item.with_run:
            return replace(item, model=self.run(reads.run_key(item)).model)
        if isinstance(item, Claim | Alias | ModelDetails):
            return replace(item, model=self.run(RunKey("", item.model, "open")).model)
        return item

    def notes(self, stored: Iterable[RunKey]) -> Iterator[str]:
        models = {key.model for key in stored}
        yield from (self.why(old) for old, new in self.followed.items() if new in models)

    def why(self, name: str) -> str:
        """Why this name is read as another, and how to stop that."""
        said = f"{name} is read as {self.followed[name]}"
        for entry in reversed(self.log.standing(Rename)):
            if entry.old == name and name in self.names:
                return f"{said}, as it was renamed. To stop that, run `leaderboard rename {name} {entry.new} --undo`."
        return f"{said}, its name here: the export's rename was undone here, or would rename stored runs."
