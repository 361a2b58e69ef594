#!/usr/bin/python3
"""Lays out random, badly nested HTML in Chromium and lists the words that it shows and we call hidden."""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

TAGS = (
    "div p span b font a table tr td tbody ul li h1 h2 center body head form button select option br dl dd "
    "html i big nobr caption col colgroup th template svg math object marquee label ruby rt mark dialog pre"
)
ATTRIBUTES = [
    "hidden",
    "color=white",
    "color=red",
    "bgcolor=black",
    "bgcolor=white",
    "class=gone",
    "class=back",
    "size=3",
    "style=display:none",
    "style=display:block",
    "style=font-size:0",
    "style=font-size:14px",
    "style=color:white",
    "style=color:black",
    "style=background:black",
    "style=background:white",
    "style=opacity:0",
    "style=visibility:hidden",
    "style=visibility:visible",
    "href=x",
    "class=late",
    "style=font-size:1px",
    "style=font-size:1",
    "style=font-size:10%",
    "style=font-size:0.",
]
SHEET = "<style>.gone{display:none} div .back{display:block;color:red}</style>"
LATE_RULES = ["display:block", "background:black", "color:black", "font-size:14px", "visibility:visible"]
SHOWN_WORDS = """
function shown(node) {
  const view = node.ownerDocument.defaultView, own = view.getComputedStyle(node.parentElement);
  const range = node.ownerDocument.createRange();
  range.selectNode(node);
  if (!range.getClientRects().length) return false;
  if (own.visibility != "visible" || parseFloat(own.fontSize) < 2) return false;
  let background;
  for (let element = node.parentElement; element; element = element.parentElement) {
    const style = view.getComputedStyle(element);
    if (style.opacity == "0") return false;
    if (!background && style.backgroundColor != "rgba(0, 0, 0, 0)") background = style.backgroundColor;
  }
  return own.color != (background || "rgb(255, 255, 255)");
}
const frame = document.body.appendChild(document.createElement("iframe"));
const results = pages.map(html => {
  const page = frame.contentDocument, words = [];
  page.open(); page.write(html); page.close();
  const walker = page.createTreeWalker(page, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) if (shown(walker.currentNode)) words.push(walker.currentNode.data);
  return words.join(" ");
});
document.body.textContent = "RESULT" + JSON.stringify(results) + "END";
"""


def random_page(chance: random.Random) -> str:
    page = chance.choice(["", "<!doctype html>"]) + SHEET
    tags = chance.sample(TAGS.split(), 4) + chance.choice([[], ["table", "tr", "td"]])
    for number in range(8):
        tag = chance.choice(tags)
        page += chance.choice([f"<{tag} {chance.choice(ATTRIBUTES)}>"] * 2 + [f"<{tag}>", f"</{tag}>"])
        if chance.random() < 0.03:
            selector = chance.choice([".late", "body", "html", "tbody", tag])
            page += f"<style>{selector}{{{chance.choice(LATE_RULES)}}}</style>"
        if chance.random() < 0.8:
            page += f" w{number} "
    return page


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reader", default="build/bench_read_mail")
    parser.add_argument("--pages", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    pages = [random_page(chance) for _ in range(options.pages)]
    with tempfile.TemporaryDirectory() as folder:
        mbox, script = Path(folder, "mbox"), Path(folder, "pages.html")
        mbox.write_text("".join(f"From x\nContent-Type: text/html\n\n{page}\n\n" for page in pages))
        script.write_text(f"<body><script>const pages = {json.dumps(pages)};{SHOWN_WORDS}</script>")
        ours = subprocess.check_output([options.reader, "json", mbox]).splitlines()
        browser = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={folder}/data", "--dump-dom"]
        dump = subprocess.check_output([*browser, script.as_uri()], text=True, stderr=subprocess.DEVNULL)
    shown = missed = hidden = found = 0
    texts = json.loads(re.findall(r"RESULT(\[.*\])END", dump)[0])
    for page, line, text in zip(pages, ours, texts, strict=True):
        theirs, mine = (set(re.findall(r"w\d", words)) for words in (text, json.loads(line)["text"]))
        unseen = set(re.findall(r"w\d", page)) - theirs
        shown, missed = shown + len(theirs), missed + len(theirs - mine)
        hidden, found = hidden + len(unseen), found + len(unseen - mine)
        if theirs - mine:
            print(*sorted(theirs - mine), "in", page.replace(SHEET, ""))
    print(f"we miss {missed} of {shown} shown words, and set apart {found} of {hidden} hidden ones")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
