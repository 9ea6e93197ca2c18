"""Our features, on smooth random textures in place of photographs."""

import io
import sys
import tarfile

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from seaml_lib.datasets import DataUnavailable
from seaml_lib.datasets.faces import load_benchmark, load_lfw_photographs, loading
from seaml_lib.datasets.sources import FILES, Source

cv2 = pytest.importorskip("cv2", reason="needs the faces extra")
descriptors = pytest.importorskip("seaml_lib.datasets.faces.descriptors")
landmarks = pytest.importorskip("seaml_lib.datasets.faces.landmarks")

NAMES = [f"{person}_{number:04d}" for person in "ABCD" for number in (1, 2)]


def texture(seed):
    noise = gaussian_filter(np.random.default_rng(seed).normal(size=(150, 150)), 2)
    noise = noise + noise[:, ::-1]
    return (128 + 120 * noise / np.abs(noise).max()).astype(np.uint8)


@pytest.fixture
def make_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SEAML_CACHE", str(tmp_path / "cache"))
    for file in (*loading.IMAGE_ARCHIVES, "lfw/pairs.txt"):
        monkeypatch.setitem(FILES, file, Source(None))

    def make(archive_name, size, seeds=range(8)):
        folder = tmp_path / str(size)
        (folder / "lfw").mkdir(parents=True, exist_ok=True)
        (folder / "lfw/pairs.txt").write_text("2\t1\nA\t1\t2\nB\t1\tA\t2\nC\t1\t2\nD\t1\tC\t2\n")
        with tarfile.open(folder / archive_name, "w:gz") as archive:
            for name, seed in zip(NAMES, seeds, strict=True):
                picture = cv2.resize(texture(seed), (size, size), interpolation=cv2.INTER_CUBIC)
                content = cv2.imencode(".jpg", np.dstack([picture] * 3))[1].tobytes()
                member = tarfile.TarInfo(f"lfw_funneled/{name[0]}/{name}.jpg")
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
        return folder

    return make


def test_a_moved_and_turned_face_is_straightened():
    face = texture(0)
    warp = cv2.getRotationMatrix2D((75, 80), 6, 1.05) + np.array([[0, 0, 4], [0, 0, -3]])
    moved = cv2.warpAffine(face, warp, (150, 150))
    (straight, positions), _ = landmarks.LandmarkFinder.learn([face]).halves(moved)

    def likeness(image):
        return np.corrcoef(image[55:110, 50:100].ravel(), face[55:110, 50:100].ravel())[0, 1]

    assert likeness(moved) < 0.5 and likeness(straight) > 0.95
    assert np.abs(positions - landmarks.MEAN_POSITIONS).max() <= 1


def test_a_mirror_image_has_the_same_features():
    face = np.roll(texture(0), 3, axis=1) // 2 + texture(1) // 4
    for own, mirrored, other in descriptors.describe_faces(
        [face, face[:, ::-1], texture(2)], [texture(0)]
    ).values():
        assert np.abs(own - mirrored).mean() < 0.1 * np.abs(own - other).mean()


def test_a_ramp_has_one_binary_pattern_and_its_mirror_image_another():
    ramp = np.tile(np.arange(150, dtype=np.uint8), (150, 1))
    rising, falling = (
        descriptors.local_binary_patterns(image, [(75, 75)]).reshape(8, 59) for image in (ramp, ramp[:, ::-1])
    )
    np.testing.assert_array_equal(np.sort(rising), np.tile(np.eye(59)[-1], (8, 1)))
    assert len(set(rising.argmax(axis=1))) == 1 and not (rising * falling).any()


def test_both_archives_give_nearly_the_same_features(make_folder):
    small, upstream = (
        load_benchmark("lfw-our-sift", make_folder(name, size)).X.astype(float)
        for name, size in zip(loading.IMAGE_ARCHIVES, (150, 250), strict=True)
    )
    distances = np.linalg.norm(small[:, None] - upstream, axis=2)
    assert small.shape == (6, 3840)
    assert distances.argmin(axis=1).tolist() == list(range(6))


def test_templates_never_come_from_the_test_fold(make_folder):
    first = load_benchmark("lfw-our-lbp", make_folder(loading.IMAGE_ARCHIVES[0], 150))
    for fold, seeds in enumerate([[10, 11, 12, 13, 4, 5, 6, 7], [0, 1, 2, 3, 14, 15, 16, 17]]):
        changed = load_benchmark("lfw-our-lbp", make_folder(loading.IMAGE_ARCHIVES[0], 150, seeds))
        training = np.unique(first.pairs.indices[first.pairs.folds != fold])
        np.testing.assert_array_equal(changed.features(fold)[training], first.features(fold)[training])
        assert (changed.features(1 - fold)[training] != first.features(1 - fold)[training]).any()


def test_features_are_cached_and_a_damaged_cache_is_replaced(make_folder, tmp_path, monkeypatch):
    folder = make_folder(loading.IMAGE_ARCHIVES[0], 150)
    expected = load_benchmark("lfw-our-sift", folder).X
    for entry in (tmp_path / "cache").rglob("*.pkl"):
        entry.write_bytes(entry.read_bytes()[:1000])
    np.testing.assert_array_equal(load_benchmark("lfw-our-sift", folder).X, expected)
    monkeypatch.delattr(descriptors, "describe_faces")
    np.testing.assert_array_equal(load_benchmark("lfw-our-sift", folder).X, expected)


def test_missing_photographs_are_named(make_folder, tmp_path):
    with pytest.raises(DataUnavailable, match="lfw-funneled"):
        load_lfw_photographs(["A_0001"], tmp_path, download=False)
    with pytest.raises(ValueError, match="Z_0001"):
        load_lfw_photographs(["A_0001", "Z_0001"], make_folder(loading.IMAGE_ARCHIVES[0], 150))


def test_the_binarised_attributes_cover_5947_pairs(data_dir):
    assert load_benchmark("lfw-binarised-attributes", data_dir, download=False).usable.sum() == 5947


def test_the_attribute_components_are_in_the_order_of_their_list(data_dir):
    found = load_benchmark("lfw-attribute-components", data_dir)
    assert (found.X.shape[1], found.dimension, found.normalise, found.usable.sum()) == (30, 30, False, 5947)
    first, second = found.X[found.pairs.indices[found.usable].T]
    distances, similar = np.linalg.norm(first - second, axis=1), found.pairs.similar[found.usable]
    assert ((distances < np.median(distances)) == similar).mean() > 0.7  # shuffled rows give 0.5


def test_a_missing_opencv_is_named_with_its_extra(make_folder, monkeypatch):
    folder = make_folder(loading.IMAGE_ARCHIVES[0], 150)
    monkeypatch.setitem(sys.modules, "cv2", None)
    with pytest.raises(DataUnavailable, match=r"opencv-python-headless.*\[faces\]"):
        load_benchmark("lfw-our-sift", folder)
