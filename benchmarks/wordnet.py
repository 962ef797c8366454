"""WordNet's verdict on a pair of words, from its database files (Debian's `wordnet-base`)."""

from collections import defaultdict
from pathlib import Path

ENDINGS = {
    "noun": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    "verb": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "adj": "er: est: er:e est:e",
    "adv": "",
}
"""What WordNet's own `morphy` takes off a word, and what it puts in its place."""


class WordNet:
    def __init__(self, folder: Path = Path("/usr/share/wordnet")) -> None:
        self._senses: dict[tuple[str, str], set[str]] = {}
        self._irregular: dict[tuple[str, str], list[str]] = defaultdict(list)
        for kind in ENDINGS:
            for line in (folder / f"index.{kind}").read_text().splitlines():
                if not line.startswith(" "):
                    lemma, _, count, *rest = line.split()
                    self._senses[kind, lemma] = {kind + sense for sense in rest[-int(count) :]}
            for form, *lemmas in map(str.split, (folder / f"{kind}.exc").read_text().splitlines()):
                self._irregular[kind, form] += lemmas

    def senses(self, word: str) -> set[str]:
        """Those of every word that this is a form of. Synonyms, and forms of one word, share one."""
        found: set[str] = set()
        for kind, endings in ENDINGS.items():
            rules = (rule.split(":") for rule in endings.split())
            lemmas = [word.removesuffix(old) + new for old, new in rules if word.endswith(old)]
            for lemma in word, *lemmas, *self._irregular.get((kind, word), ()):
                found |= self._senses.get((kind, lemma), set())
        return found
