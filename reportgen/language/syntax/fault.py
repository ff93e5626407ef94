"""Where a line stopped making sense, and what could have stood there."""

import re

from lark import Token

from reportgen.errors import Mistake, Span
from reportgen.frozen import frozen
from reportgen.language.grammar import LETTER, keywords, options_of
from reportgen.language.lines import SpecLine, extent
from reportgen.language.manual import example
from reportgen.language.verbs import verbs_with_formula

NEARBY = 200  # how many characters on either side of a fault are searched for its cause
END = "$END"
FORMULA_VERBS = verbs_with_formula("model", "axes")

_FOUND = rf'{LETTER}+|"_*"|`_*`|[=!<>]=|\S'  # slow to compile, so only a mistake does


@frozen
class SyntaxFault:
    line: SpecLine
    verb: str | None  # of the statement that the line belongs to, if that takes options
    position: int
    read: tuple[Token, ...]  # the tokens before the fault
    expected: frozenset[str]  # keywords and signs as they are written; other terminals by name

    @property
    def found(self) -> str:
        """The word, string or sign at the fault; empty at the end of the line."""
        match = re.compile(_FOUND).match(self.line.plain, self.position)
        return self.line.typed[slice(*match.span())] if match else ""

    @property
    def found_a_word(self) -> bool:
        return re.match(LETTER, self.rest) is not None

    @property
    def rest(self) -> str:
        return self.line.plain[self.position : self.position + NEARBY]

    @property
    def span(self) -> Span:
        return self.line.span(self.position, self.position + len(self.found))

    @property
    def previous(self) -> Token:
        return self.read[-1]

    @property
    def keyword(self) -> str:
        """The statement or option that the fault is in."""
        said = [keywords()[token.type] for token in self.read if token.type in keywords()]
        options = [word for word in said if self.verb and word in options_of(self.verb)]
        return options[-1] if options else said[0]

    @property
    def example(self) -> str:
        return f"for example: {example(self.keyword, self.verb)}"

    def follows(self, pattern: str) -> bool:
        before = self.line.plain[max(0, self.position - NEARBY) : self.position]
        return re.search(rf"(?:{pattern})\Z", before, re.IGNORECASE) is not None

    def with_previous(self, pattern: str) -> tuple[str, Span] | None:
        """The previous token and what `pattern` matches straight after it, as typed."""
        start, end = extent(self.previous)
        match = re.compile(pattern, re.IGNORECASE).match(self.line.plain, end, end + NEARBY)
        return (self.line.typed[start : match.end()], self.line.span(start, match.end())) if match else None

    def mistake(self, cause: str, hint: str) -> Mistake:
        return Mistake(cause, self.span, hint)
