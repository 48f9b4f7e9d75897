"""The classifiers there are to choose from. Nothing here imports PyTorch, so a web form can list them."""

from workers.errors import InputError

ARCHITECTURES = {
    "simple-cnn": "Simple CNN",
    "vgg-inspired": "VGG-inspired",
    "resnet": "ResNet",
    "svm-simple-cnn": "SVM (simple CNN)",
    "svm-vgg16": "SVM (VGG16)",
}

# Where the architectures that start from ImageNet weights get them, unless told otherwise.
BACKBONES = {"resnet": "microsoft/resnet-50", "svm-vgg16": "timm/vgg16.tv_in1k"}

# The paper's input sizes, named as it writes them: height first. The values are width, height.
SIZES: dict[str, tuple[int, int]] = {
    "27x48": (48, 27),
    "54x96": (96, 54),
    "72x72": (72, 72),
    "108x192": (192, 108),
    "144x256": (256, 144),
}

# The paper's best on Eliteserien, which needs no download and trains on a CPU.
DEFAULT_ARCHITECTURE = "vgg-inspired"
DEFAULT_SIZE = "54x96"
MAX_EPOCHS = 40


def check_choices(architecture: str, size: str, backbone: str = "") -> None:
    if architecture not in ARCHITECTURES:
        raise InputError(f"There is no model {architecture!r}. Choose from {', '.join(ARCHITECTURES)}.")
    if size not in SIZES:
        raise InputError(f"There is no input size {size!r}. Choose from {', '.join(SIZES)}.")
    if backbone and architecture not in BACKBONES:
        raise InputError(f"{architecture} takes no backbone. Leave it out, or use {' or '.join(BACKBONES)}.")
