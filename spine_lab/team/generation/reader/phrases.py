"""Groups words into the phrases of mission.lark."""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree, UnexpectedToken
from lark.lexer import Lexer

from spine_lab.team.generation.reader.unclear import Span
from spine_lab.team.generation.reader.words import Word

_RULES = ("road", "crew", "time", "distance", "laps", "thing")
MAX_WORDS = 16
"""In one phrase."""


@dataclass(eq=False)
class Phrase:
    """A rule of the grammar, whose kind is in lower case, or one word that is in no phrase."""

    kind: str
    words: list[Word]
    own: list[Word] = field(default_factory=list)
    """The words that are in none of its `parts`."""
    parts: list["Phrase"] = field(default_factory=list)

    @property
    def span(self) -> Span:
        """Where it is in the text."""
        return self.words[0].start, self.words[-1].end

    @property
    def word(self) -> Word:
        """Its first word."""
        return self.words[0]

    def has(self, *kinds: str) -> bool:
        """Say whether it has a word of one of these classes."""
        return any(word.kind in kinds for word in self.words)

    def meanings(self, kind: str) -> list[Any]:
        """List the meanings of its words of one class."""
        return [word.meaning for word in self.words if word.kind == kind]

    def part(self, *kinds: str) -> "Phrase | None":
        """Return its first part of one of these kinds."""
        return next((part for part in self.parts if part.kind in kinds), None)


class _Tagged(Lexer):
    """The words come with their classes, so the parser needs no lexer."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, *_: Any) -> Iterator[Token]:
        return iter(())


@functools.cache
def _grammar() -> tuple[Any, dict[str, set[str]]]:
    """Return the parser, and the classes of word with which each rule can start."""
    source = Path(__file__).with_name("mission.lark").read_text("utf-8")
    parser: Any = Lark(source, parser="lalr", lexer=_Tagged, start=list(_RULES))
    return parser, {rule: set(parser.parse_interactive("", rule).choices()) for rule in _RULES}


def phrases(words: list[Word]) -> list[Phrase]:
    """Return the longest phrase at each point."""
    found, n = [], 0
    while n < len(words):
        ahead = words[n : n + MAX_WORDS]
        kinds = tuple(word.kind for word in ahead)
        rules = [rule for rule, first in _grammar()[1].items() if kinds[0] in first]
        matches = (_phrase(tree, ahead) for rule in rules if (tree := _longest(kinds, rule)))
        alone = Phrase(words[n].kind, [words[n]])
        found.append(max(matches, key=lambda phrase: len(phrase.words), default=alone))
        n += len(found[-1].words)
    return found


@functools.lru_cache(maxsize=4096)
def _longest(kinds: tuple[str, ...], rule: str) -> Tree[Token] | None:
    """Parse as many of the first words as make a phrase. A token's value is its word's index."""
    tokens = [Token(kind, str(n)) for n, kind in enumerate(kinds)]
    parser, ends = _grammar()[0].parse_interactive("", rule), []
    with contextlib.suppress(UnexpectedToken):
        for n, token in enumerate(tokens, start=1):
            if token.type not in parser.choices():
                break
            parser.feed_token(token)
            ends += [n] if "$END" in parser.choices() else []
    for end in reversed(ends):
        parser = _grammar()[0].parse_interactive("", rule)
        with contextlib.suppress(UnexpectedToken):
            for token in tokens[:end]:
                parser.feed_token(token)
            tree: Tree[Token] = parser.feed_token(Token("$END", ""))
            return tree
    return None


def _phrase(tree: Tree[Token], words: list[Word]) -> Phrase:
    phrase = Phrase(str(tree.data), [])
    for child in tree.children:
        if isinstance(child, Tree):
            phrase.parts.append(_phrase(child, words))
            phrase.words += phrase.parts[-1].words
        else:
            phrase.own.append(words[int(child)])
            phrase.words.append(words[int(child)])
    return phrase
