"""When two names are spellings of one name."""

import re
import unicodedata


def name_key(name: str) -> str:
    """A name without its letter case, accents, spaces and underscores."""
    return re.sub(r"[\s_\u0300-\u036f]", "", unicodedata.normalize("NFKD", name).casefold())
