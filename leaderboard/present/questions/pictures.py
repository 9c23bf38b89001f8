"""A picture of a question or a transcript."""

import re

from leaderboard import records
from leaderboard.present.markup import Markup, muted, tag
from leaderboard.present.urls import Urls

_CREDENTIALS = re.compile(r"(?<=://)[^/@]*@|\?.*(?=\]$)")  # a login or a signature in an address


def picture(urls: Urls, part: records.Part) -> Markup:
    """The stored picture, which opens at its full size on a click. Where there is none to show, its label."""
    if "digest" in part and (address := urls.picture(part["digest"])):
        image = tag("img", "", src=address, alt=part["text"], loading="lazy")
        return tag("a", "shown-picture", image, href=address, target="_blank", rel="noopener")
    return tag(
        "div", "", muted(_CREDENTIALS.sub("", part["text"]), "" if "digest" in part else " was not stored.")
    )


def other_pictures(urls: Urls, response: records.Response) -> list[Markup]:
    """The pictures of a chat that are not its question's: those of its examples, its earlier turns and its reply."""
    parts = (
        part for turn in response.transcript or () for part in turn["parts"] if part["type"] == "picture"
    )
    return [picture(urls, part) for part in parts if part not in (response.pictures or ())]
