"""Reading pictures and reports in tests, and text that tries to be markup."""

from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

EXAMPLE = Path(__file__).parents[2] / "examples/survey.csv"
SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = [
    "<script>document.title='run'</script>",
    '"><img src=x onerror=alert(1)>',
    "</text></title></svg><u>x</u>",
    "' onmouseover='alert(1)",
    "{{ 7 * 7 }} &amp; ]]> <!-- `x",
]
AWKWARD = [
    "bell\x07 esc\x1b end\uffff",
    "\u202egnp.exe",
    "満足度はどのくらいですか" * 9,
    "ما هو رأيك؟",
    "W" * 3000,
]


def two_camps(texts, rows=60):
    """A table whose names, answers and ids are all made of these texts."""
    names = [f"{text} {place}" for place, text in enumerate(texts)]
    cells = [
        [
            f"{texts[row % len(texts)][:60]} {row}",
            *(
                texts[(place + row % 2 + (row % 11 == place)) % len(texts)][:60]
                for place in range(len(texts))
            ),
        ]
        for row in range(rows)
    ]
    return {"data": {"columns": ["id", *names], "rows": cells}, "id_column": "id", "columns": names}


def stored(client, kind, **request):
    """The result of an analysis, and its address."""
    reply = client.post(f"/v1/{kind}", headers={"Prefer": "wait=100"}, **request)
    assert reply.status_code == 200, reply.text
    return reply.json(), reply.headers["content-location"]


def branches_of(svg):
    """The label, size and cluster of each line of a dendrogram. Parsing proves that it is well formed."""
    return [
        (each.find(f"{SVG}title").text, int(each.get("data-size")), int(each.get("data-cluster") or 0))
        for each in ElementTree.fromstring(svg).iterfind(f"{SVG}g[@class='branch']")
    ]


class Document(HTMLParser):
    """The tags, attributes and text of a page, and the cells of each section's table rows."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text, self.rows = set(), set(), "", {}
        self._section = self._cell = None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(attributes)
        if tag == "section":
            self._section = self.rows.setdefault(dict(attributes)["id"], [])
        elif tag == "tr":
            self._section.append([])
        elif tag in ("td", "th"):
            self._cell = ""

    def handle_data(self, text):
        self.text += text
        if self._cell is not None:
            self._cell += text

    def handle_endtag(self, tag):
        if tag in ("td", "th"):
            self._section[-1].append(" ".join(self._cell.split()))
            self._cell = None
