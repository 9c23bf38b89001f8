"""What a board's rows and columns are made of: joined runs, groups, and the datasets that few runs have."""

from collections.abc import Iterator, Mapping

from leaderboard.analysis.joining import methods_by_dataset
from leaderboard.analysis.scope import Scope
from leaderboard.errors import listed
from leaderboard.present.layout import Blocks, Note
from leaderboard.present.markup import Part, badge, offer
from leaderboard.present.tables import Row
from leaderboard.present.urls import HOME, Urls
from leaderboard.text import count, natural_order

_MOST_NAMED = 6


def notes(urls: Urls, scope: Scope) -> Blocks:
    if said := _joined(scope):
        yield Note(said, matters=bool(methods_by_dataset(scope).unusual.any()))
    for name, said in _groups(scope):
        yield Note(said, offer(f"Open {name}.", urls.here(dataset=name), "stay"))


def common_datasets(urls: Urls, scope: Scope) -> Blocks:
    if said := _rare(scope):
        every = sorted(name for columns in scope.columns for name in columns.names)
        # On a site, only the board can have a choice of datasets and keep its table.
        href = urls.to(HOME, dataset=every) if urls.on_site else urls.here(dataset=every)
        yield Note(said, offer("Count every dataset.", href, "stay"), matters=True)


def outside(scope: Scope) -> dict[str, str]:
    """Why each dataset or group is not in the overall score."""
    runs = len(scope.rows())
    return scope.scores.excluded | {
        name: f"it is in only {n} of {runs} runs" for name, n in _rare_columns(scope).items()
    }


def mark(differences: Mapping[int, str], row: Row) -> Part:
    if row.run_id not in differences:
        return None
    return badge("asked differently", "warn", f"Unlike other runs here. {differences[row.run_id]}")


def _rare_columns(scope: Scope) -> dict[str, int]:
    """A group stands for its datasets if all of them are rare."""
    found: dict[str, int] = {}
    for columns in scope.columns if scope.rare else ():
        for name, places in zip(columns.names, columns.datasets, strict=True):
            own = [scope.scores.datasets[place] for place in places]
            rare = {each: scope.rare[each] for each in own if each in scope.rare}
            found |= {name: max(rare.values())} if len(rare) == len(own) else rare
    return found


def _rare(scope: Scope) -> str | None:
    if not scope.rare:
        return None
    names = [f"{name} ({n} of {len(scope.rows())} runs)" for name, n in _rare_columns(scope).items()]
    return f"The overall score counts the datasets that most runs share. It leaves out {listed(names, _MOST_NAMED)}."


def _joined(scope: Scope) -> str | None:
    if (found := methods_by_dataset(scope)).empty:
        return None
    usual = found[~found.unusual].groupby("method").dataset.unique()
    ways = [
        f"{listed(sorted(usual[name]), _MOST_NAMED)}: {name}"
        for name in sorted(usual.index, key=natural_order)
    ]
    said = "A model's runs on different datasets make one row" + (f" ({'; '.join(ways)})." if ways else ".")
    if (found.groupby("run_id").method.nunique() == 1).all():  # so they differ only in format
        said = "A model's multiple-choice and open questions make one row, as none is asked in both formats."
    if differing := sorted(set(found.dataset[found.unusual])):
        said += f" The models were not all asked alike on {listed(differing, _MOST_NAMED)}, so compare them with care."
    return said


def _groups(scope: Scope) -> Iterator[tuple[str, str]]:
    for (name,), datasets, average in scope.columns[1:]:
        how = "pools the questions of" if average == "micro" else "is the mean of"
        yield name, f"{name} {how} {count(datasets.size, 'dataset')}, as in its log."
