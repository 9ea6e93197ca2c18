"""Our face features: SIFT and local binary patterns at landmarks, summed over a face and its mirror image."""

import cv2
import numpy as np

from seaml_lib.datasets.faces.landmarks import SIZE, LandmarkFinder, View
from seaml_lib.linalg import Array

_SIFT_SIZES = (2.0, 3.2, 4.8)
_SIFT_BLUR = 0.8  # OpenCV's 1.6 wipes out the detail of a face 40 pixels wide
_LBP_SCALES = ((1, 8), (2, 14))  # the pattern's radius, and the side of each of 2 x 2 cells
_RING = ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)
_CHANGES = np.sum(np.roll(_BITS, 1, axis=1) != _BITS, axis=1)
# Each of the 58 patterns with at most two changes round the ring has a bin, and the rest share one.
_UNIFORM = _CHANGES <= 2
_BINS = 59
_BIN_OF = np.where(_UNIFORM, np.cumsum(_UNIFORM) - 1, _BINS - 1)


def decode_image(content: bytes) -> Array:
    """A funneled photograph, of 150 or 250 pixels, as 150 x 150 grey levels."""
    image = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_GRAYSCALE) if content else None
    if image is None or image.shape[0] != image.shape[1]:
        raise ValueError("it is not a square picture")
    return cv2.resize(image, (SIZE, SIZE), interpolation=cv2.INTER_AREA)


def describe_faces(images: Array, template_images: Array) -> dict[str, Array]:
    """The "sift" (3,840 numbers) and "lbp" (4,720) features of each image, both square-rooted."""
    finder = LandmarkFinder.learn(template_images)
    extractor = cv2.SIFT.create(sigma=_SIFT_BLUR)

    def sift(view: View) -> Array:
        upright = [
            cv2.KeyPoint(float(x), float(y), size, 0) for x, y in view.landmarks for size in _SIFT_SIZES
        ]
        _, descriptors = extractor.compute(view.image, upright)
        return np.sqrt(descriptors).ravel()

    sift_rows = []
    lbp_rows = []
    for image in images:
        left, right = finder.halves(image)
        sift_rows.append((sift(left) + sift(right)).astype(np.float16))
        lbp_rows.append((local_binary_patterns(*left) + local_binary_patterns(*right)).astype(np.float16))
    return {"sift": np.array(sift_rows), "lbp": np.array(lbp_rows)}


def local_binary_patterns(image: Array, positions: Array) -> Array:
    """The square roots of the patterns' frequencies in four cells round each position, at two scales."""
    histograms = []
    for radius, side in _LBP_SCALES:
        pattern_bins = _BIN_OF[_patterns(image, radius)]
        half = np.arange(2 * side) // side  # 0 in the first half of a patch's side, and 1 in the second
        cell = 2 * half[:, None] + half  # which of the four cells each pixel of a patch lies in
        for x, y in positions:
            bins = _BINS * cell + pattern_bins[y - side : y + side, x - side : x + side]
            counts = np.bincount(bins.ravel(), minlength=4 * _BINS)
            histograms.append(np.sqrt(counts) / side)
    return np.concatenate(histograms)


def _patterns(image: Array, radius: int) -> Array:
    """Eight bits for each pixel, which say where on a ring round it the image is at least as bright."""
    smooth = cv2.GaussianBlur(image.astype(np.float32), (0, 0), 0.4 * radius)
    codes = np.zeros(image.shape, np.uint8)
    for bit, (down, across) in enumerate(_RING):
        neighbours = np.roll(smooth, (down * radius, across * radius), axis=(0, 1))
        codes |= (neighbours >= smooth).view(np.uint8) << bit
    return codes
