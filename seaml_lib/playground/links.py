"""Reads the addresses that ``state/address.js`` writes."""

import json
import warnings
from urllib.parse import parse_qsl

from seaml_lib.playground.settings import SETTINGS, Settings

END = "end"  # closes a link with lists, since half a list would pass for a whole one
LEFT_OUT = "own_points_left_out"


def settings_in(address: str) -> Settings:
    """The settings that a link names. ``settings.changed`` checks their values."""
    if "#" not in address and not address.strip().endswith(".html"):
        raise ValueError("A link's settings start at its '#', and this address has none.")
    fragment = address.strip().partition("#")[2]
    fields = dict(parse_qsl(fragment, keep_blank_values=True))
    if any(map(_is_list, fields)) and END not in fields:
        raise ValueError("This link was cut short. It should close with '&end'.")
    if LEFT_OUT in fields:
        message = "This link was copied without its owner's points, so it opens on a preset."
        warnings.warn(message, stacklevel=3)
    if fields.get("tour") == "":
        fields["tour"] = SETTINGS["tour"]["choices"][0]
    return {name: _value(name, text) for name, text in fields.items() if name not in (END, LEFT_OUT)}


def _is_list(name: str) -> bool:
    """Whether the setting with this name holds a list: of numbers, of points or of names."""
    spec = SETTINGS.get(name, {})
    return "shape" in spec or "names" in spec


def _value(name: str, text: str) -> object:
    """The value that a link's text gives to the setting ``name``. An error names the setting."""
    if name not in SETTINGS:
        raise ValueError(f"The link has a setting {name!r}, which the playground does not know.")
    try:
        return _parsed(text, SETTINGS[name])
    except ValueError as error:
        raise ValueError(f"The link's {name} cannot be read: {error}") from None


def _parsed(text: str, spec: Settings) -> object:
    """The text as the kind of value that ``spec``, the setting's entry in settings.json, describes."""
    if text == "none":
        return None
    if "choices" in spec:
        return text
    if "names" in spec:
        return json.loads(text)
    if "shape" not in spec:
        return float(text)
    is_points = len(spec["shape"]) == 2
    if is_points:  # such as "1,2,0_3,4,1"
        return [_numbers(point) for point in text.split("_")]
    return _numbers(text)


def _numbers(text: str) -> list[float]:
    return [float(number) for number in text.split(",")]
