"""Read a published site from its files, as a browser without JavaScript would."""

import posixpath
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import urlsplit

_EMPTY = ("meta", "link", "wbr", "img", "input")


class Node:
    def __init__(self, tag, attributes=(), parent=None):
        self.tag, self.attributes, self.parent, self.children = tag, dict(attributes), parent, []

    @property
    def text(self):
        return "".join(each if isinstance(each, str) else each.text for each in self.children)

    def all(self, tag=None, css=None):
        for each in self.children:
            if isinstance(each, Node):
                if tag in (None, each.tag) and (
                    css is None or css in each.attributes.get("class", "").split()
                ):
                    yield each
                yield from each.all(tag, css)

    def first(self, tag=None, css=None):
        return next(self.all(tag, css), None)


class File(HTMLParser):
    def __init__(self, path, text):
        super().__init__()
        self.path, self.ids = path, {}
        self.root = self._open = Node("")
        self.feed(text)

    def rows(self, table):
        """The cells of each row, in every piece of the table."""
        boxes = [box for box in self.root.all("div") if box.attributes.get("data-table") == table]
        return [list(row.all("td")) for box in boxes for row in box.first("tbody").all("tr")]

    def handle_starttag(self, tag, attributes):
        self._open.children.append(node := Node(tag, attributes, self._open))
        if "id" in node.attributes:
            assert self.ids.setdefault(node.attributes["id"], node) is node, f"{self.path} repeats an id"
        self._open = self._open if tag in _EMPTY else node

    def handle_endtag(self, tag):
        assert tag == self._open.tag, f"{self.path}: </{tag}> closes <{self._open.tag}>"
        self._open = self._open.parent

    def handle_data(self, data):
        self._open.children.append(data)


class Site:
    def __init__(self, folder):
        self.folder, self._read = Path(folder), {}
        files = (path for path in self.folder.rglob("*") if path.is_file())
        self.paths = sorted(path.relative_to(folder).as_posix() for path in files)

    def __getitem__(self, path):
        if path not in self._read:
            self._read[path] = File(path, (self.folder / path).read_text(encoding="utf-8"))
        return self._read[path]

    def pages(self, kind=""):
        return [self[p] for p in self.paths if p.endswith(".html") and posixpath.basename(p).startswith(kind)]

    def follow(self, page, link):
        """The page that a link opens, and the element that it names there, if any."""
        _, _, path, _, anchor = urlsplit(link.attributes["href"])
        target = self[_resolved(page.path, path)]
        return target, target.ids[anchor] if anchor else None

    def click(self, page, text):
        return self.follow(page, next(link for link in page.root.all("a") if link.text.strip() == text))[0]

    def contents(self):
        """Every file but the script that draws charts, with its name."""
        own = (path for path in self.paths if path != "assets/plotly.min.js")
        return {path: f"{path}\n{(self.folder / path).read_text(encoding='utf-8')}" for path in own}

    def holding(self, text):
        return [path for path, content in self.contents().items() if text.casefold() in content.casefold()]

    def dead_links(self):
        dead, paths = [], set(self.paths)
        for page in self.pages():
            for node in page.root.all():
                address = node.attributes.get("href") or node.attributes.get("src")
                is_elsewhere = "noopener" in node.attributes.get("rel", "")  # as a claim's source is
                if address and not is_elsewhere:
                    _, _, path, _, anchor = urlsplit(address)
                    path = _resolved(page.path, path)
                    if path not in paths or (anchor and anchor not in self[path].ids):
                        dead.append((page.path, address))
        return dead


def _resolved(start, path):
    return posixpath.normpath(posixpath.join(posixpath.dirname(start), path)) if path else start
