"""Every data file that the project can use: its place in a data folder, its hash and its upstream address."""

from typing import NamedTuple


class Source(NamedTuple):
    """Where a file comes from. Only a file with an address, and a hash or a git id, is ever downloaded.

    A git id (the SHA-1 that git gives a file's content) vouches for the copy at one commit. The collectors'
    own file may differ from it in its line ends, so the id is asked only of downloads.
    """

    sha256: str | None
    urls: tuple[str, ...] = ()
    advice: str = ""
    git_id: str | None = None

    @property
    def downloadable(self) -> bool:
        return bool(self.urls and (self.sha256 or self.git_id))


UCI = "https://archive.ics.uci.edu/ml/machine-learning-databases"
FIGSHARE = "https://ndownloader.figshare.com/files"  # scikit-learn's mirror
CAI = "http://www.cad.zju.edu.cn/home/dengcai/Data"
ESL = "https://hastie.su.domains/ElemStatLearn/datasets"
PUBFIG = "http://www.cs.columbia.edu/CAVE/databases/pubfig/download"
GITHUB = "https://raw.githubusercontent.com"
# Repositories at fixed commits, so that the files cannot change. UCI has withdrawn the Pima file.
PIMA = f"{GITHUB}/nebiljabari/Pima-Indian-Diabetes-Study/644641bcb55ac6bf7750c4ab54a26b5e8e922925"
UMIST = (
    f"{GITHUB}/domainxz/unsupervised-feature-selection-evaluation/ecb50ba47a12fe7de96f2de18705491abcd340ec"
)
UPCHURCH = f"{GITHUB}/paulu/deepfeatinterp/76b72e0a3b683a8cdeb13ed35b932680dc159ed1/datasets/lfw"
GAUTHIER = f"{GITHUB}/hans/adversarial/ec14b0dfa6f9941767a7a577036c4a9979ac378d/data/lfwcrop_color"
DEEPFACE = f"{GITHUB}/fdalvi/DeepFace/f1b23ae8253814b342164194bd9d935156a15ba6/data"
POLYAI = f"{GITHUB}/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data"

FILES: dict[str, Source] = {
    "segmentation/segmentation.data": Source(
        "ed5b5aee8081bbe875357149f73f50d7085e22cc0897f5b52eb7b52fea969a5b",
        (f"{UCI}/image/segmentation.data",),
    ),
    "segmentation/segmentation.test": Source(
        "2e9e966479d54c6aaec309059376dd9c89c1b46bf3a23aceeefb36d20d93a189",
        (f"{UCI}/image/segmentation.test",),
    ),
    "optdigits/optdigits.tra": Source(
        "e1b683cc211604fe8fd8c4417e6a69f31380e0c61d4af22e93cc21e9257ffedd",
        (f"{UCI}/optdigits/optdigits.tra",),
    ),
    "letter/letter-recognition.data": Source(
        "2b89f3602cf768d3c8355267d2f13f2417809e101fc2b5ceee10db19a60de6e2",
        (f"{UCI}/letter-recognition/letter-recognition.data",),
    ),
    "sonar/sonar.all-data": Source(
        "e90434cdbf00fcf93ffa911fe447ae25606979658e60f1d32e155c3b5240234d",
        (f"{UCI}/undocumented/connectionist-bench/sonar/sonar.all-data",),
    ),
    "waveform/waveform.data": Source(
        "da332f3121943f586826f5d1b2cdd354548c59f71ddbf28c4d0c2eb623d7bfc3",
        (f"{UCI}/waveform/waveform.data.Z",),
        advice="Unpack it with `gzip -d`.",
    ),
    "pima/pima-indians-diabetes.data": Source(
        "06f5b7c2cd7bca686fda4f92eab5f61e7ff6426a9acefa2e3dda04fc54293cf5",
        (f"{PIMA}/pima-indians-diabetes.data",),
    ),
    "ionosphere/ionosphere.data": Source(
        "46d52186b84e20be52918adb93e8fb9926b34795ff7504c24350ae0616a04bbd",
        (f"{UCI}/ionosphere/ionosphere.data",),
    ),
    "cardiotocography/CTG.xls": Source(
        "d6aa62e82625e59f9d5b05bc8fc52af9ea67bdf2a23f1faca8511d5618fcb421", (f"{UCI}/00193/CTG.xls",)
    ),
    "olivetti/olivettifaces.mat": Source(
        "b612fb967f2dc77c9c62d3e1266e0c73d5fca46a4b8906c18e454d41af987794",
        (f"{FIGSHARE}/5976027", "https://cs.nyu.edu/~roweis/data/olivettifaces.mat"),
    ),
    "umist/umist.mat": Source(
        "367985acec435a98eb7e6c618ffa5e9fdb8dd78500ed90fb2cd35b7e9b0d9e9f", (f"{UMIST}/data/umist.mat",)
    ),
    "yale/Yale_32x32.mat": Source(
        "beb3cc9f448c1ab786583c8f5429368c299843ee88263f9650ed463004ef7633", (f"{CAI}/Yale/Yale_32x32.mat",)
    ),
    "yale/Yale_64x64.mat": Source(
        "2a40d2363ef42466e645523a8d9c5f902a136ab5d03242ca9a642db3872e52ee", (f"{CAI}/Yale/Yale_64x64.mat",)
    ),
    "pie/PIE_pose27.mat": Source(
        "035fdd73d5f4234d958b3c88f20bd8aae3871080246139896a23e61487134680", (f"{CAI}/PIE/PIE_pose27.mat",)
    ),
    "usps/zip.train.gz": Source(
        "66ebf231ab51f2cf6ac1a892d0f98ccffee1079d7a5db638c1f11f366046ca16", (f"{ESL}/zip.train.gz",)
    ),
    "usps/zip.test.gz": Source(
        "8dacc3c6e136af6c3488de9e5113a7daf140c8c2f1f0b61c54ee02f03f1a962f", (f"{ESL}/zip.test.gz",)
    ),
    "reuters21578/Reuters21578.mat": Source(
        "2e442026efc64cfbcd3a531b4bc99b21eed6c5463276dbfa69d096f91dd5c245",
        (f"{CAI}/Reuters21578/Reuters21578.mat",),
    ),
    "20newsgroups/20Newsgroups.mat": Source(
        "dc1418f7291a4c09a4ab3b6a7d31c129d6edad7643ac5ec6bdaf67180a000ae8",
        (f"{CAI}/20Newsgroups/20Newsgroups.mat",),
    ),
    "lfw/pairs.txt": Source(
        "ea42330c62c92989f9d7c03237ed5d591365e89b3e649747777b70e692dc1592", (f"{FIGSHARE}/5976006",)
    ),
    "lfw/lfw_funneled_150px_view2.tar.gz": Source(
        "21beed6cebac95024fec217645d483e92c3b7f3704e66e05c7b17bfcb2926ed7",
        advice="It is a tar of the View 2 images in the folder lfw_funneled/ of https://umass-vis-lfw.github.io/.",
    ),
    "lfw/lfw-funneled.tgz": Source(
        "b47c8422c8cded889dc5a13418c4bc2abbda121092b3533a83306f90d900100a", (f"{FIGSHARE}/5976015",)
    ),
    "lfw/lfw_binary_attributes2.npz": Source(
        "355a88194353bb124f1521ace6ac8f2205465d079a4a825f24eeaa9e4832a723",
        (f"{UPCHURCH}/lfw_binary_attributes2.npz",),
    ),
    "lfw/lfw_binary_attributes2_rows.txt": Source(
        "3f9746654f5d53681e68b9fc6d5055c11e5b4676bf71829b01115ac04d805e01", (f"{UPCHURCH}/filelist.txt",)
    ),
    "lfw/LFW_attributes_30d.npz": Source(
        "4673ea53b1ed12724d05450156986437627ff7063b9e7ccf94a1b889fe8f6c57",
        (f"{GAUTHIER}/embeddings/LFW_attributes_30d.npz",),
    ),
    "lfw/lfw_attributes.txt": Source(
        None, (f"{UPCHURCH}/lfw_attributes.txt",), git_id="d5dbfdb86bfa8d3f36d6bea6872e675323707c46"
    ),
    "pubfig/pubfig_attributes.txt": Source(
        None, (f"{DEEPFACE}/pubfig_attributes.txt",), git_id="eaa5a66d2c2822d4c86ae070f118f097503dc9f6"
    ),
    "pubfig/pubfig_full.txt": Source(
        "466afab923e6daec21bce9f31b24b168671818c0e87c680f81b4ff7f46674c7d", (f"{PUBFIG}/pubfig_full.txt",)
    ),
    "banking77/train.csv": Source(
        "b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b", (f"{POLYAI}/train.csv",)
    ),
    "banking77/test.csv": Source(
        "d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d", (f"{POLYAI}/test.csv",)
    ),
    # Any packing of the ORL images will do: the reader checks the hash of their pixels.
    "orl/ORL.zip": Source(
        None, advice="Use the zip of https://www.cl.cam.ac.uk/research/dtg/attarchive/facedatabase.html."
    ),
    # No hash is known for this one, so it is used only if put in place by hand.
    "lfw/lfw_funneled_sfd.tar.bz2": Source(
        None, ("http://lear.inrialpes.fr/people/guillaumin/data/lfw/lfw_funneled_sfd.tar.bz2",)
    ),
}
