"""The playground's settings and their checks. ``settings.json`` has their ranges, for JavaScript too."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from seaml_lib.checks import as_finite_floats, check_choice
from seaml_lib.linalg import Array

Settings = dict[str, Any]  # the values are JSON: numbers, text, lists of those, or None

SETTINGS: dict[str, Settings] = json.loads(Path(__file__).with_name("settings.json").read_bytes())
DEFAULTS = {name: spec["default"] for name, spec in SETTINGS.items()}
MOST_CLASSES = SETTINGS["class_names"]["names"]
LONGEST_NAME = 80
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")  # an SVG file cannot hold these


def changed(state: Settings, changes: Mapping[str, object]) -> Settings:
    """A new state with the changes checked and made.

    Choosing a step of the tour starts from that step's settings. Choosing a preset clears the user's points.
    """
    checked = {name: _checked(name, value) for name, value in changes.items()}
    if checked.get("tour") is not None:
        state = DEFAULTS | SETTINGS["tour"]["scenes"][checked["tour"]]
    replaced = [other for name in checked for other in SETTINGS[name].get("replaces", [])]
    cleared = dict.fromkeys(replaced, None)
    return state | cleared | checked


def _checked(name: str, value: Any) -> object:
    """The value as the state stores it, if settings.json allows it for the setting ``name``."""
    spec = SETTINGS[check_choice(name, "A setting's name", SETTINGS)]
    if value is None and spec["default"] is None:
        return None
    if "choices" in spec:
        return check_choice(value, name, spec["choices"])
    if "names" in spec:
        return _checked_names(name, value, most=spec["names"])
    return _checked_numbers(name, as_finite_floats(value, name), spec)


def _checked_names(name: str, value: Any, most: int) -> list[str]:
    """A list of 1 to ``most`` names, each made printable and cut to the longest length allowed."""
    if np.ndim(value) != 1 or not 1 <= len(value) <= most:
        raise ValueError(f"{name} must be a list of 1 to {most} names.")
    return [UNPRINTABLE.sub(" ", str(entry))[:LONGEST_NAME] for entry in value]


def _checked_numbers(name: str, numbers: Array, spec: Settings) -> object:
    """The numbers as plain Python values, if they have the range and the shape that ``spec`` asks for."""
    low, high = spec["min"], spec["max"]
    allowed = numbers.clip(low, high).astype(int if "whole" in spec else float)
    if np.any(allowed != numbers) or not _has_shape(numbers, spec.get("shape", [])):
        raise ValueError(f"{name} must be {spec.get('is', 'a number')} from {low:g} to {high:g}.")
    return allowed.tolist()


def _has_shape(numbers: Array, shape: list[int]) -> bool:
    """Whether the array fits a setting's ``shape``, whose first entry is the greatest length allowed.

    That is [] for a number, [most] for a list, and [most, width] for points that end in a class number.
    """
    if numbers.ndim != len(shape):
        return False
    if numbers.ndim == 0:
        return True
    if not 1 <= len(numbers) <= shape[0]:
        return False
    if numbers.ndim == 1:
        return True
    return numbers.shape[1] == shape[1] and set(numbers[:, -1]) <= set(range(MOST_CLASSES))
