"""Every data file that the project can use: its place in a data folder, its hash and its upstream address."""

import hashlib
from typing import NamedTuple


class Source(NamedTuple):
    """Where a file comes from. Only a file with an address, and a hash or a git id, is ever downloaded.

    A git id (the SHA-1 that git gives a file's content) vouches for the copy at one commit. The collectors'
    own file may differ from it in its line ends, so the id is asked only of downloads. ``repacked`` is the
    hash of another packing of the same content, which is accepted too.
    """

    sha256: str | None
    urls: tuple[str, ...] = ()
    advice: str = ""
    git_id: str | None = None
    repacked: str | None = None

    @property
    def downloadable(self) -> bool:
        return bool(self.urls and (self.sha256 or self.git_id))

    def matches(self, content: bytes, downloaded: bool) -> bool:
        """Whether `content` is this file, as far as its hashes can tell."""
        if self.git_id and downloaded:
            git_header = b"blob %d\0" % len(content)
            return hashlib.sha1(git_header + content).hexdigest() == self.git_id
        if self.sha256 is None:
            return True
        return hashlib.sha256(content).hexdigest() in (self.sha256, self.repacked)


SHA256 = {
    "segmentation/segmentation.data": "ed5b5aee8081bbe875357149f73f50d7085e22cc0897f5b52eb7b52fea969a5b",
    "segmentation/segmentation.test": "2e9e966479d54c6aaec309059376dd9c89c1b46bf3a23aceeefb36d20d93a189",
    "optdigits/optdigits.tra": "e1b683cc211604fe8fd8c4417e6a69f31380e0c61d4af22e93cc21e9257ffedd",
    "letter/letter-recognition.data": "2b89f3602cf768d3c8355267d2f13f2417809e101fc2b5ceee10db19a60de6e2",
    "sonar/sonar.all-data": "e90434cdbf00fcf93ffa911fe447ae25606979658e60f1d32e155c3b5240234d",
    "waveform/waveform.data": "da332f3121943f586826f5d1b2cdd354548c59f71ddbf28c4d0c2eb623d7bfc3",
    "pima/pima-indians-diabetes.data": "06f5b7c2cd7bca686fda4f92eab5f61e7ff6426a9acefa2e3dda04fc54293cf5",
    "ionosphere/ionosphere.data": "46d52186b84e20be52918adb93e8fb9926b34795ff7504c24350ae0616a04bbd",
    "cardiotocography/CTG.xls": "d6aa62e82625e59f9d5b05bc8fc52af9ea67bdf2a23f1faca8511d5618fcb421",
    "olivetti/olivettifaces.mat": "b612fb967f2dc77c9c62d3e1266e0c73d5fca46a4b8906c18e454d41af987794",
    "umist/umist.mat": "367985acec435a98eb7e6c618ffa5e9fdb8dd78500ed90fb2cd35b7e9b0d9e9f",
    "yale/Yale_32x32.mat": "beb3cc9f448c1ab786583c8f5429368c299843ee88263f9650ed463004ef7633",
    "yale/Yale_64x64.mat": "2a40d2363ef42466e645523a8d9c5f902a136ab5d03242ca9a642db3872e52ee",
    "pie/PIE_pose27.mat": "035fdd73d5f4234d958b3c88f20bd8aae3871080246139896a23e61487134680",
    "usps/zip.train.gz": "66ebf231ab51f2cf6ac1a892d0f98ccffee1079d7a5db638c1f11f366046ca16",
    "usps/zip.test.gz": "8dacc3c6e136af6c3488de9e5113a7daf140c8c2f1f0b61c54ee02f03f1a962f",
    "reuters21578/Reuters21578.mat": "2e442026efc64cfbcd3a531b4bc99b21eed6c5463276dbfa69d096f91dd5c245",
    "20newsgroups/20Newsgroups.mat": "dc1418f7291a4c09a4ab3b6a7d31c129d6edad7643ac5ec6bdaf67180a000ae8",
    "lfw/pairs.txt": "ea42330c62c92989f9d7c03237ed5d591365e89b3e649747777b70e692dc1592",
    "lfw/lfw_funneled_150px_view2.tar.gz": "21beed6cebac95024fec217645d483e92c3b7f3704e66e05c7b17bfcb2926ed7",
    "lfw/lfw-funneled.tgz": "b47c8422c8cded889dc5a13418c4bc2abbda121092b3533a83306f90d900100a",
    "lfw/lfw_binary_attributes2.npz": "355a88194353bb124f1521ace6ac8f2205465d079a4a825f24eeaa9e4832a723",
    "lfw/lfw_binary_attributes2_rows.txt": "3f9746654f5d53681e68b9fc6d5055c11e5b4676bf71829b01115ac04d805e01",
    "lfw/LFW_attributes_30d.npz": "4673ea53b1ed12724d05450156986437627ff7063b9e7ccf94a1b889fe8f6c57",
    "pubfig/pubfig_full.txt": "466afab923e6daec21bce9f31b24b168671818c0e87c680f81b4ff7f46674c7d",
    "banking77/train.csv": "b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b",
    "banking77/test.csv": "d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d",
    "fashion-mnist/train-images-idx3-ubyte.gz": (
        "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84"
    ),
    "fashion-mnist/train-labels-idx1-ubyte.gz": (
        "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845"
    ),
    "fashion-mnist/t10k-images-idx3-ubyte.gz": (
        "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073"
    ),
    "fashion-mnist/t10k-labels-idx1-ubyte.gz": (
        "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5"
    ),
}
# Debian's package dataset-fashion-mnist has the same content under other gzip headers.
REPACKED = {
    "fashion-mnist/train-images-idx3-ubyte.gz": (
        "b0564c3eedabfbf835052cff8503ea422014ce006caf5b757f851416ee8300c7"
    ),
    "fashion-mnist/train-labels-idx1-ubyte.gz": (
        "0ae29f65d86684f32d1b9c85147786c547b9c6aebcaf235f0400a0cce308b056"
    ),
    "fashion-mnist/t10k-images-idx3-ubyte.gz": (
        "cc1d090a38ace84dfa1aa66e3ada7c336ef481a96936906477e6dd344da56eaa"
    ),
    "fashion-mnist/t10k-labels-idx1-ubyte.gz": (
        "8d3605d196f4be44669e46906da9733c8131fef761fdbfec72c424d5222f1a05"
    ),
}
GIT_IDS = {
    "lfw/lfw_attributes.txt": "d5dbfdb86bfa8d3f36d6bea6872e675323707c46",
    "pubfig/pubfig_attributes.txt": "eaa5a66d2c2822d4c86ae070f118f097503dc9f6",
}

UCI = "https://archive.ics.uci.edu/ml/machine-learning-databases"
FIGSHARE = "https://ndownloader.figshare.com/files"  # scikit-learn's mirror
CAI = "http://www.cad.zju.edu.cn/home/dengcai/Data"
GITHUB = "https://raw.githubusercontent.com"  # always at a fixed commit, so that the files cannot change
UMIST = f"{GITHUB}/domainxz/unsupervised-feature-selection-evaluation"
POLYAI = f"{GITHUB}/PolyAI-LDN/task-specific-datasets"
ZALANDO = f"{GITHUB}/zalandoresearch/fashion-mnist"
GAUTHIER = f"{GITHUB}/hans/adversarial/ec14b0dfa6f9941767a7a577036c4a9979ac378d"

# For each folder, the upstream folder in which its files have the same names.
UPSTREAM = {
    "segmentation": f"{UCI}/image",
    "optdigits": f"{UCI}/optdigits",
    "letter": f"{UCI}/letter-recognition",
    "sonar": f"{UCI}/undocumented/connectionist-bench/sonar",
    "ionosphere": f"{UCI}/ionosphere",
    "cardiotocography": f"{UCI}/00193",
    # UCI has withdrawn this one.
    "pima": f"{GITHUB}/nebiljabari/Pima-Indian-Diabetes-Study/644641bcb55ac6bf7750c4ab54a26b5e8e922925",
    "umist": f"{UMIST}/ecb50ba47a12fe7de96f2de18705491abcd340ec/data",
    "yale": f"{CAI}/Yale",
    "pie": f"{CAI}/PIE",
    "reuters21578": f"{CAI}/Reuters21578",
    "20newsgroups": f"{CAI}/20Newsgroups",
    "usps": "https://hastie.su.domains/ElemStatLearn/datasets",
    "lfw": f"{GITHUB}/paulu/deepfeatinterp/76b72e0a3b683a8cdeb13ed35b932680dc159ed1/datasets/lfw",
    "pubfig": f"{GITHUB}/fdalvi/DeepFace/f1b23ae8253814b342164194bd9d935156a15ba6/data",
    "banking77": f"{POLYAI}/57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data",
    "fashion-mnist": f"{ZALANDO}/b2617bb6d3ffa2e429640350f613e3291e10b141/data/fashion",
}
# The addresses of the other files. One without a hash or an address has to be put in place by hand.
ELSEWHERE = {
    "waveform/waveform.data": [f"{UCI}/waveform/waveform.data.Z"],
    "olivetti/olivettifaces.mat": [
        f"{FIGSHARE}/5976027",
        "https://cs.nyu.edu/~roweis/data/olivettifaces.mat",
    ],
    "orl/ORL.zip": [],  # any packing will do: the reader checks the hash of the pixels
    "lfw/pairs.txt": [f"{FIGSHARE}/5976006"],
    "lfw/lfw-funneled.tgz": [f"{FIGSHARE}/5976015"],
    "lfw/lfw_funneled_150px_view2.tar.gz": [],
    "lfw/lfw_funneled_sfd.tar.bz2": [
        "http://lear.inrialpes.fr/people/guillaumin/data/lfw/lfw_funneled_sfd.tar.bz2"
    ],
    "lfw/lfw_binary_attributes2_rows.txt": [f"{UPSTREAM['lfw']}/filelist.txt"],
    "lfw/LFW_attributes_30d.npz": [f"{GAUTHIER}/data/lfwcrop_color/embeddings/LFW_attributes_30d.npz"],
    "pubfig/pubfig_full.txt": ["http://www.cs.columbia.edu/CAVE/databases/pubfig/download/pubfig_full.txt"],
}
ADVICE = {
    "waveform/waveform.data": "Unpack it with `gzip -d`.",
    "orl/ORL.zip": "Use the zip of https://www.cl.cam.ac.uk/research/dtg/attarchive/facedatabase.html.",
    "lfw/lfw_funneled_150px_view2.tar.gz": "It is a tar of the View 2 images in the folder lfw_funneled/ of https://umass-vis-lfw.github.io/.",
}


def _source(file: str) -> Source:
    """The record of a file such as "lfw/pairs.txt", gathered from the tables above."""
    folder, name = file.split("/")
    urls = ELSEWHERE[file] if file in ELSEWHERE else [f"{UPSTREAM[folder]}/{name}"]
    return Source(SHA256.get(file), tuple(urls), ADVICE.get(file, ""), GIT_IDS.get(file), REPACKED.get(file))


FILES = {file: _source(file) for file in SHA256 | GIT_IDS | ELSEWHERE}
