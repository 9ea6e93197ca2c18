"""When two names, or two categories, are spellings of one."""

import re
import unicodedata

_WHOLE = re.compile(r"[+-]?(0|[1-9][0-9]{0,14})([.,]0*)?")
_SCIENTIFIC = re.compile(r"-?[0-9](\.[0-9]*)?[eE][+-][0-9]{1,2}")
_GAP_BETWEEN_DIGITS = re.compile(r"(?<=\d)[\s_]+(?=\d)")


def name_key(name: str) -> str:
    """A name without its letter case, accents, spaces and underscores."""
    letters_and_accents = unicodedata.normalize("NFKD", name).casefold()
    return re.sub(r"[\s_\u0300-\u036f]", "", letters_and_accents)


def whole_number(text: str) -> int | None:
    """The integer that text such as 3, 3.0, 3,0 or 3e+00 spells. None for others, such as 007 and 3E1."""
    text = text.replace("\N{MINUS SIGN}", "-")
    if not (_WHOLE.fullmatch(text) or _SCIENTIFIC.fullmatch(text)):
        return None
    if text.endswith((".000", ",000")):  # three, or three thousand
        return None
    value = float(text.replace(",", "."))
    return int(value) if value.is_integer() and abs(value) < 1e15 else None


def plain_spelling(text: str) -> str:
    """A whole number without its decimals, so that 3 and 3.0 are one. Other text stays as it is."""
    number = whole_number(text)
    return str(text if number is None else number)


def category_key(text: str) -> str:
    """What the spellings of a class or category share: "Dry red" and "dry_red." have one key."""
    plain = plain_spelling(text.strip())
    # name_key drops gaps, but 1_11 is not 11_1. So a gap between digits becomes a character that it keeps.
    with_digits_apart = _GAP_BETWEEN_DIGITS.sub("\0", plain)
    return name_key(with_digits_apart).rstrip(".")
