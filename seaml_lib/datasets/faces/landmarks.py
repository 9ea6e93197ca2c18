"""Find facial landmarks in funneled photographs, with templates learned from unlabelled ones.

Only the left half and the midline of a face are searched: the right half is the mirror image's left.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from seaml_lib.linalg import Array

SIZE = 150
# (x, y) in the mean face: outer and inner eye corner, nostril, mouth corner, nose tip, brow, bridge of the
# nose, middle of the mouth, chin, cheek.
MEAN_POSITIONS = np.array(
    [(57, 68), (68, 68), (68, 84), (64, 96), (75, 86), (62, 61), (75, 68), (75, 95), (75, 108), (58, 84)]
)
_HALF_PATCH = 11
_COARSE_REACH, _FINE_REACH = 9, 6
_COST_PER_SQUARE_PIXEL = 0.001  # of moving from the mean position, in units of correlation


class View(NamedTuple):
    """A face or its mirror image, with the (x, y) of its landmarks."""

    image: Array
    landmarks: Array


@dataclass(frozen=True)
class LandmarkFinder:
    """Two rounds of template matching: one to straighten the face, one to place the landmarks."""

    coarse: list[Array]
    fine: list[Array]

    @classmethod
    def learn(cls, images: Array) -> "LandmarkFinder":
        coarse = _learn_templates(list(images), _COARSE_REACH)
        straightened = [_straighten(image, coarse) for image in images]
        return cls(coarse, _learn_templates(straightened, _FINE_REACH))

    def halves(self, image: Array) -> list[View]:
        """The straightened image and its mirror image, each with its landmarks' (x, y)."""
        views = _views(_straighten(image, self.coarse))
        return [View(view, _match(_edges(view), self.fine, _FINE_REACH)) for view in views]


def _patch(image: Array, centre: Array, radius: int) -> Array:
    x, y = centre
    return image[y - radius : y + radius + 1, x - radius : x + radius + 1]


def _views(image: Array) -> tuple[Array, Array]:
    return image, np.ascontiguousarray(image[:, ::-1])


def _edges(image: Array) -> Array:
    """The gradient and its length, relative to the local contrast, so that lighting matters little."""
    smooth = cv2.GaussianBlur(image.astype(np.float32), (0, 0), 0.8)
    across = cv2.Sobel(smooth, -1, 1, 0, ksize=1)
    down = cv2.Sobel(smooth, -1, 0, 1, ksize=1)
    length = cv2.magnitude(across, down)
    contrast = cv2.GaussianBlur(length, (0, 0), 4) + length + 2
    return cv2.merge([across / contrast, down / contrast, length / contrast])


def _match(edges: Array, templates: list[Array], reach: int) -> Array:
    """Where each template fits best, within `reach` pixels of its place in the mean face."""
    steps = np.arange(-reach, reach + 1)
    cost = _COST_PER_SQUARE_PIXEL * (steps[:, None] ** 2 + steps**2)
    moves = []
    for centre, template in zip(MEAN_POSITIONS, templates, strict=True):
        fit = cv2.matchTemplate(_patch(edges, centre, _HALF_PATCH + reach), template, cv2.TM_CCOEFF_NORMED)
        row, column = divmod(int((fit - cost).argmax()), len(steps))
        moves.append((steps[column], steps[row]))
    return MEAN_POSITIONS + moves


def _learn_templates(images: list[Array], reach: int) -> list[Array]:
    """Mean patches, sharpened twice by averaging them again where they match best."""
    edges = [_edges(view) for image in images for view in _views(image)]

    templates = _mean_patches(edges, [MEAN_POSITIONS] * len(edges))
    for _ in range(2):
        landmarks = [_match(view, templates, reach) for view in edges]
        templates = _mean_patches(edges, landmarks)
    return templates


def _mean_patches(edges: list[Array], landmarks: list[Array]) -> list[Array]:
    """For each landmark, the mean over the faces of the patch round it."""
    means = []
    for centres in zip(*landmarks, strict=True):
        patches = [_patch(view, centre, _HALF_PATCH) for view, centre in zip(edges, centres, strict=True)]
        means.append(np.mean(patches, axis=0))
    return means


def _straighten(image: Array, templates: list[Array]) -> Array:
    """Turn, scale and shift the image so that its landmarks are nearest to the mean face's."""
    left, mirrored = (_match(_edges(view), templates, _COARSE_REACH) for view in _views(image))
    found = _whole_face(left, mirrored)
    target = _whole_face(MEAN_POSITIONS, MEAN_POSITIONS)
    turn, shift = np.polyfit(found, target, 1)  # a similarity is a line in complex numbers
    warp = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
    return cv2.warpAffine(image, warp, (SIZE, SIZE), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def _whole_face(left: Array, mirrored: Array) -> Array:
    """The landmarks of both halves, as the complex numbers x + iy."""
    right = mirrored * [-1, 1] + [SIZE - 1, 0]
    return np.vstack([left, right]) @ [1, 1j]
