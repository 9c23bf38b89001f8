"""A data set on Hugging Face, or on the mirror that HF_ENDPOINT names."""

import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.fetching.cards import configurations, tables_among
from leaderboard.formats.fetching.requests import SILENT_SECONDS, RefusedError, request

# The Hub also answers 401 for a data set that does not exist.
_CURES = {
    **dict.fromkeys((401, 403), "check its name, and set HF_TOKEN to a token that may read it"),
    404: "check its name and revision",
}


class Listing(NamedTuple):
    commit: str
    tables: list[str]
    configurations: dict[str, list[str]]  # each one's tables


class DataSet:
    def __init__(self, repository: str) -> None:
        from huggingface_hub import HfApi  # slow to import

        if not re.fullmatch(r"[!-~]*", os.environ.get("HF_TOKEN", "").strip()):  # an error would repeat it
            raise LeaderboardError(
                "HF_TOKEN holds a space or another character that no token has; set it again"
            )
        self._repository = repository
        self._hub = HfApi(endpoint=os.environ.get("HF_ENDPOINT", "").rstrip("/") or None)
        self.url = f"{self._hub.endpoint}/datasets/{repository}"

    def listing(self, revision: str) -> Listing:
        ask = partial(self._hub.dataset_info, self._repository, revision=revision, timeout=SILENT_SECONDS)
        with suppress(
            KeyError, TypeError, AttributeError, ValueError
        ):  # the reply is not a data set's listing
            info = request(self.url, ask, cures=_CURES)
            files, commit = [file.rfilename for file in info.siblings or ()], info.sha or ""
            if re.fullmatch(r"[0-9a-f]{40}", commit):
                card = info.card_data.get("configs") if info.card_data else None
                return Listing(commit, tables_among(files), configurations(files, card))
        raise LeaderboardError(
            f"{self.url}: it lists no files; download them yourself and pass {option('source')} PATH"
        )

    def url_of(self, commit: str, file: str) -> str:
        return f"{self.url}/resolve/{commit}/{file}"

    def download(self, commit: str, file: str, folder: Path) -> Path:
        """One file, downloaded into `folder` unless it is there."""
        from huggingface_hub.utils import disable_progress_bars

        url = self.url_of(commit, file)
        get = partial(
            self._hub.hf_hub_download,
            self._repository,
            file,
            repo_type="dataset",
            revision=commit,
            local_dir=folder,
        )
        try:
            with disable_progress_bars():
                return Path(request(url, get, tries=1, cures=_CURES))  # the library retries a file by itself
        except (
            ValueError,
            RuntimeError,
        ) as error:  # a name that leads out of the folder; a fault of Xet storage
            raise RefusedError(f"{url}: {error}") from None
