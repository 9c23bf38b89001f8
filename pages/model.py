"""What is known about one model?"""

import pandas as pd

from leaderboard.actions.contents import details_of
from leaderboard.actions.robustness.study import Study
from leaderboard.actions.scope import boards_with
from leaderboard.actions.trials import trial_rates
from leaderboard.actions.weaknesses import weaknesses
from leaderboard.analysis.board import rank
from leaderboard.analysis.scope import stored
from leaderboard.analysis.standings import main_run, standings
from leaderboard.analysis.weak_slices import peers
from leaderboard.dashboard import audit_marks, breakdown, controls, filters, welcome
from leaderboard.dashboard.page import Page
from leaderboard.dashboard.shell import run_page
from leaderboard.names import shortened
from leaderboard.present import advice, composition, model, slices, trials
from leaderboard.present.markup import caption, link, notice, strong
from leaderboard.present.phrases import setting
from leaderboard.present.units import scale_note


def show(page: Page) -> None:
    with (bar := controls.bar()):
        homes = page.contents.benchmarks_with([page.get("model")])
        benchmark = filters.benchmark(page, prefer=homes, keep="model")
        filters.choose(page)
    scope = filters.scope(page)
    runs = scope.scores.runs
    with bar:
        short = shortened(runs.model, 40)
        titles = {name: short[name] for name in [*rank(scope).model, *runs.model]}
        name = controls.select(page, "Model", "model", titles, width=340)
    boards = boards_with(page.db, scope, stored(runs[runs.model == name]))
    if (found := standings(boards, name)).empty:
        cure = link("Show all datasets.", page.urls.here(dataset=None)) if scope.view.datasets else None
        page.stop(notice(strong(name), " has no ranked response here. ", cure))
    main = main_run(found, scope.view)
    board = boards[main.board]
    if main.run_id not in set(scope.runs.run_id):
        page.show(
            notice(strong(name), f" has no run under these filters, so this is its {setting(main)} run.")
        )
    urls, row = page.urls.on(board), board.row_of(main.run_id)
    others = [other for other in page.contents.benchmarks_with([name]) if other != benchmark]
    page.show(
        advice.ungraded(page.urls, scope, runs[runs.run_id == main.run_id], "this run"),
        model.standing(urls, main),
        composition.common_datasets(page.urls, board),
        model.facts(page.urls, name, details_of(page.db, [name]).iloc[0], others),
        model.both_formats(urls, boards, found, main),
        caption(note) if (note := scale_note(board, [row])) else None,
        slices.weaknesses(urls, main, weaknesses(page.db, board, row), bool(len(peers(board, row)))),
        model.datasets(urls, board, main),
    )
    if sliced := breakdown.choose(page, board, [row]):
        page.show(slices.of_run(page.urls.on(board), board, main, *sliced))
    page.show(
        trials.pass_rates(board, trial_rates(page.db, board, [row])),
        model.all_runs(page.urls, boards, found),
        model.robustness(
            page.urls,
            name,
            Study(page.db, scope.apart.selecting(models=[name], methods=(), format=None)).profile(),
        ),
    )
    show_flags(page, pd.concat([scope.stored_runs(run_id) for run_id in found.run_id]))
    welcome.say_if_starter(page)


def show_flags(page: Page, runs: pd.DataFrame) -> None:
    page.show(model.flags_heading(page.urls))
    if (flags := audit_marks.current_flags(page)) is None:
        audit_marks.await_flags(page)
    else:
        page.show(model.audit_flags(page.urls, flags, runs))


run_page("model", show)
