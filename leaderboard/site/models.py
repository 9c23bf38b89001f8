"""A page for each model."""

import pandas as pd

from leaderboard.actions.audit.background import flags
from leaderboard.actions.contents import details_of
from leaderboard.actions.robustness.study import Study
from leaderboard.actions.scope import boards_with, scope_of
from leaderboard.actions.trials import trial_rates
from leaderboard.actions.weaknesses import weaknesses
from leaderboard.analysis.standings import main_run, standings
from leaderboard.analysis.weak_slices import peers
from leaderboard.present import composition, model, slices, trials
from leaderboard.present.layout import Blocks
from leaderboard.present.markup import caption, notice, strong
from leaderboard.present.units import scale_note
from leaderboard.present.urls import Urls
from leaderboard.site import boards
from leaderboard.site.addresses import Addresses


def profile(site: Addresses, urls: Urls) -> Blocks:
    publication, name = site.publication, urls.get("model")
    db, own = publication.db, publication.runs[publication.runs.model == name]
    scope = scope_of(db, boards.first_view(publication), joined=True)
    ranked_on = boards_with(db, scope, own)
    if (found := standings(ranked_on, name)).empty:
        yield notice(strong(name), " has no ranked response here.")
        return
    main = main_run(found, scope.view)
    board = ranked_on[main.board]
    on_board, row = urls.on(board), board.row_of(main.run_id)
    others = [
        benchmark
        for benchmark, other in site.neighbours.items()
        if other is not site and name in set(other.publication.runs.model)
    ]
    yield model.standing(on_board, main)
    yield from composition.common_datasets(on_board, board)
    yield model.facts(urls, name, details_of(db, [name]).iloc[0], others)
    yield model.both_formats(on_board, ranked_on, found, main)
    yield caption(note) if (note := scale_note(board, [row])) else None
    if site.with_text:  # a slice is named by a tag's value, which may be any text of a question
        yield from slices.weaknesses(on_board, main, weaknesses(db, board, row), bool(len(peers(board, row))))
    yield from model.datasets(on_board, board, main)
    yield from trials.pass_rates(board, trial_rates(db, board, [row]))
    yield from model.all_runs(urls, ranked_on, found)
    alone = publication.scope(joined=False).selecting(models=[name])
    yield from model.robustness(urls, name, Study(db, alone, lifts_method=False).profile())
    stored = pd.concat([scope.stored_runs(run_id) for run_id in found.run_id])
    yield model.flags_heading(urls)
    yield model.audit_flags(urls, flags(db, scope.benchmark, scope.view.grader), stored)
