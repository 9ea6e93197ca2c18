"""Readers for the benchmarks' own files. An image is known by a name like ``Jodie_Foster_0081``."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

import numpy as np

from seaml_lib.datasets.archives import iter_archive
from seaml_lib.datasets.faces.benchmark import PairList
from seaml_lib.linalg import Array

SIFT_SHAPE = (27, 128)  # 9 landmarks at 3 scales
_KEYPOINT_FIELDS = 5  # x, y and three scale values before each descriptor


def image_name(person: str, number: str) -> str:
    """``Jodie_Foster_0081`` from "Jodie Foster" and "81"."""
    return f"{person.strip().replace(' ', '_')}_{int(number):04d}"


def read_pair_list(path: Path) -> PairList:
    """LFW's ``pairs.txt`` or PubFig's ``pubfig_full.txt``.

    LFW starts with the folds and the pairs of each kind in a fold. PubFig starts with the folds, and heads
    each with its two counts. A pair is ``name, i, j`` or ``name, i, name, j``.
    """
    rows = [(number, fields) for number, fields in _rows(path) if not fields[0].startswith("#")]
    if not rows:
        raise ValueError(f"{path} holds no pairs. Get a fresh copy.")
    (first_line, counts), *rows = rows
    with _blaming(path, first_line):
        n_folds, *per_kind = map(int, counts)
    fold_sizes = [2 * per_kind[0]] * n_folds if per_kind else []
    names = []
    similar = []
    for number, fields in rows:
        with _blaming(path, number):
            if len(fields) == 2:  # the heading of one of PubFig's folds
                fold_sizes.append(sum(map(int, fields)))
                continue
            if len(fields) == 3:  # one person, named once
                fields.insert(2, fields[0])
            first, i, second, j = fields
            names.append((image_name(first, i), image_name(second, j)))
            similar.append(first == second)
    if not names or len(fold_sizes) != n_folds or sum(fold_sizes) != len(names):
        raise ValueError(
            f"{path} is cut off or altered: it announces {n_folds} folds and {sum(fold_sizes)} pairs, but "
            f"holds {len(names)} pairs. Get a fresh copy."
        )
    images, indices = np.unique(names, return_inverse=True)
    folds = np.repeat(np.arange(n_folds), fold_sizes)
    return PairList(tuple(images.tolist()), indices.reshape(-1, 2), np.array(similar), folds)


def read_attributes(path: Path) -> dict[str, Array]:
    """Each image's scores by name, from tab-separated rows of person, image number and scores."""
    scores = {}
    expected = None  # the number of scores in a row, once the heading has told it
    for number, fields in _rows(path):
        if fields[0].startswith("#"):
            if "imagenum" in fields:
                expected = len(fields) - fields.index("imagenum") - 1
            continue
        with _blaming(path, number):
            if expected is None:
                raise ValueError("no heading with 'person' and 'imagenum' comes before it")
            scores[image_name(fields[0], fields[1])] = _numbers(fields[2:], expected)
    return scores


def read_attribute_array(path: Path, key: str, rows_path: Path) -> dict[str, Array]:
    """One array of an ``.npz`` file of LFW attributes, with the list of the images in its rows."""
    with np.load(path) as archive:
        values = archive[key].astype(float)
    images = [_member_name(fields[0]) for _, fields in _rows(rows_path)]
    return dict(zip(images, values, strict=True))


def read_sift_archive(path: Path, wanted: Collection[str]) -> dict[str, Array]:
    """Each wanted image's SIFT descriptors, end to end, from Guillaumin's archive of ``.jeval`` texts."""
    keypoints, length = SIFT_SHAPE

    def parse(content: bytes) -> Array:
        """One image's descriptors, from a text of ``128``, ``27`` and a row for each keypoint."""
        fields = content.decode("ascii").split()
        if fields[:2] != [str(length), str(keypoints)]:
            raise ValueError(f"it does not start with {length} and {keypoints}")
        rows = _numbers(fields[2:], keypoints * (_KEYPOINT_FIELDS + length)).reshape(keypoints, -1)
        if (rows[:, _KEYPOINT_FIELDS:] < 0).any():
            raise ValueError("a descriptor value is negative")
        return rows[:, _KEYPOINT_FIELDS:].ravel().astype(np.float32)

    return read_members(path, ".jeval", wanted, parse)


def read_members(
    path: Path, suffix: str, wanted: Collection[str], parse: Callable[[bytes], Array]
) -> dict[str, Array]:
    """Parse the archive's files for the wanted images, in memory."""
    found = {}
    wanted = set(wanted)
    for member, content in iter_archive(path, suffix=suffix):
        name = _member_name(member)
        if name in wanted:
            with _blaming(path, member):
                found[name] = parse(content)
    return found


def stack_rows(rows: dict[str, Array], images: Sequence[str], path: Path) -> tuple[Array, Array]:
    """The images' rows as one array, with zeros for missing ones, and a mask of those found.

    The file ``path`` is refused if it lacks more than a tenth of them.
    """
    present = np.array([image in rows for image in images])
    if present.mean() < 0.9:
        raise ValueError(
            f"{path} has only {present.sum()} of the {len(images)} images that the pairs name (it lacks "
            f"{images[int(present.argmin())]}), so it is cut off or is another file. Get a fresh copy."
        )
    blank = np.zeros_like(next(iter(rows.values())))
    return np.array([rows.get(image, blank) for image in images]), present


def _member_name(member: str) -> str:
    """``Ann_A_0001`` from ``lfw/Ann_A/Ann_A_0001.jpg.pts.sift16.jeval``."""
    return re.sub(r"(_\d{4})\D.*", r"\1", PurePosixPath(member).name)


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The number and the tab-separated fields of each line that is not blank."""
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    return ((number, line.strip().split("\t")) for number, line in enumerate(lines, 1) if line.strip())


def _numbers(fields: list[str], expected: int) -> Array:
    """The fields as floats. Refuses any count but ``expected``, and values that are not finite."""
    if len(fields) != expected:
        raise ValueError(f"it has {len(fields)} numbers instead of {expected}")
    values = np.array(fields, dtype=float)
    if not np.isfinite(values).all():
        raise ValueError("it holds NaN or infinity")
    return values


@contextmanager
def _blaming(path: Path, place: int | str) -> Iterator[None]:
    """Add the file, and the line or archive member, to an error in reading it."""
    try:
        yield
    except (ValueError, IndexError) as error:
        where = f"line {place}" if isinstance(place, int) else place
        raise ValueError(f"Cannot read {where} of {path}: {error}. Get a fresh copy.") from None
