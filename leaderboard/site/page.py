"""A page of a site: it knows only the published runs and questions, and nobody's name."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import pandas as pd

from leaderboard.actions.changes import Changes
from leaderboard.actions.claims.reported import Known
from leaderboard.actions.contents import Contents
from leaderboard.actions.judges.queue import Queue
from leaderboard.auditing.report import Flags, Report
from leaderboard.present.page import Page
from leaderboard.present.urls import Urls
from leaderboard.site.addresses import Addresses, Target
from leaderboard.site.privacy import Privacy


class SitePage(Page):
    def __init__(self, site: Addresses, target: Target) -> None:
        # A target with no method has them all. A model's page opens on the site's first board.
        view = site.routes.opening() if target.page == "model" else target.view
        view = replace(view, methods=view.methods or ())
        query = replace(view, models=(), label=None).query() | site.urls(target).state
        super().__init__(target.page, site.publication.db, query)
        self.site, self.limits, self.with_text = site, site.publication.view, site.with_text

    @cached_property
    def contents(self) -> Contents:
        return self.site.contents

    @cached_property
    def colours(self) -> Mapping[str, str]:
        return self.site.colours

    @cached_property
    def secrets(self) -> Privacy:
        return self.site.files.privacy

    @property
    def urls(self) -> Urls:
        return replace(super().urls, locate=self.site.locate, medium="site")

    @property
    def figures(self) -> pd.DataFrame:
        """None: other people's boards are no part of a site. The figures about its own models are `claims`."""
        return super().figures[:0]

    @property
    def published_boards(self) -> list[str]:
        return []

    @property
    def claims(self) -> Known:
        return self.site.checks.claims

    @property
    def samples(self) -> Mapping[str, Queue]:
        return self.site.checks.samples

    def report(self) -> Report:
        return self.site.checks.report

    def findings(self) -> tuple[Report, pd.DataFrame]:
        return self.site.checks.findings

    def flags(self) -> Flags:
        return self.site.checks.standing.flags

    def changes(self) -> Changes:
        return self.site.checks.changes
