"""The paper's logo classifiers as networks. It gives no layers for the two small ones: those are ours."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from safetensors import SafetensorError
from torch import Tensor, nn

from workers.errors import InputError
from workers.logos.classifiers.options import SIZES
from workers.networks import model_folder, read_weights

_LUMA = (0.299, 0.587, 0.114)
_IMAGENET_MEAN = (0.485, 0.456, 0.406)
_IMAGENET_DEVIATION = (0.229, 0.224, 0.225)

# The widths of the 3 × 3 convolutions between one halving and the next.
_SIMPLE_BLOCKS = ((8,), (16,))
_VGG_INSPIRED_BLOCKS = ((8, 8), (16, 16), (32, 32))
_VGG16_BLOCKS = ((64,) * 2, (128,) * 2, (256,) * 3, (512,) * 3, (512,) * 3)
_DENSE_WIDTH = 64
_VGG16_GRID = 2  # its feature maps are averaged to this many cells a side


@dataclass(frozen=True)
class Design:
    """All that is needed to build a classifier again, with no download."""

    architecture: str
    size: str
    colour: bool
    resnet: dict[str, Any] = field(default_factory=dict)  # the backbone's configuration in transformers


class LogoNetwork(nn.Module):
    """Features, then one linear layer. A linear SVM is such a layer, so all five run and save alike."""

    def __init__(self, design: Design, features: nn.Module, feature_count: int) -> None:
        super().__init__()
        self.design = design
        self.features = features
        self.head = _glorot(nn.Linear(feature_count, 1))

    def prepare(self, pictures: Tensor) -> Tensor:
        """From RGB bytes [frame, row, column, 3] to images between -1 and 1, in grey unless `colour`."""
        values = pictures.to(self.head.weight.device).float() / 127.5 - 1
        if not self.design.colour:
            values = values @ values.new_tensor(_LUMA)[:, None]
        return values.permute(0, 3, 1, 2)

    def forward(self, images: Tensor) -> Tensor:
        """One logit for each prepared image."""
        return self.head(self.describe(images))[:, 0]

    def describe(self, images: Tensor) -> Tensor:
        # Grey is spread over three channels: backbones need that, and a CPU convolves one channel slowly.
        return self.features(images.expand(-1, 3, -1, -1).contiguous(memory_format=torch.channels_last))


def build(design: Design) -> LogoNetwork:
    """The network with random weights."""
    if design.architecture == "resnet":
        from transformers import ResNetConfig, ResNetModel

        return _on_resnet(design, ResNetModel(ResNetConfig.from_dict(design.resnet)))
    if design.architecture == "svm-vgg16":
        return _on_vgg16(design, _convolutions(_VGG16_BLOCKS))
    blocks = _VGG_INSPIRED_BLOCKS if design.architecture == "vgg-inspired" else _SIMPLE_BLOCKS
    width, height = SIZES[design.size]
    cells = (width >> len(blocks)) * (height >> len(blocks))
    features = nn.Sequential(
        _convolutions(blocks),
        nn.MaxPool2d(2),
        nn.Flatten(),
        _glorot(nn.Linear(cells * blocks[-1][-1], _DENSE_WIDTH)),
        nn.ReLU(),
    )
    return LogoNetwork(design, features, _DENSE_WIDTH)


def build_pretrained(design: Design, backbone: str) -> LogoNetwork:
    """The network on ImageNet features from a hub name or a folder."""
    folder = model_folder(backbone, "config.json", "model.safetensors")
    if design.architecture == "svm-vgg16":
        layers = _convolutions(_VGG16_BLOCKS)
        try:
            layers.load_state_dict(read_weights(folder / "model.safetensors", "features."))
        except RuntimeError as error:
            raise InputError(f"{backbone} is not a VGG16 without batch normalisation. Give one.") from error
        return _on_vgg16(design, layers)

    from transformers import ResNetConfig, ResNetForImageClassification

    not_resnet = InputError(f"{backbone} is not a transformers ResNet with safetensors weights. Give one.")
    try:
        settings, _ = ResNetConfig.get_config_dict(folder)
        if settings.get("model_type") != "resnet":
            raise not_resnet
        resnet = ResNetForImageClassification.from_pretrained(folder, use_safetensors=True).resnet
    except (OSError, RuntimeError, SafetensorError) as error:
        raise not_resnet from error
    settings = {name: value for name, value in settings.items() if "label" not in name and name[0] != "_"}
    return _on_resnet(Design(design.architecture, design.size, design.colour, settings), resnet)


def _on_resnet(design: Design, resnet: Any) -> LogoNetwork:
    features = nn.Sequential(_AsImageNet(), _Pooled(resnet))
    return LogoNetwork(design, features, resnet.config.hidden_sizes[-1])


def _on_vgg16(design: Design, layers: nn.Module) -> LogoNetwork:
    features = nn.Sequential(_AsImageNet(), layers, nn.AdaptiveAvgPool2d(_VGG16_GRID), nn.Flatten())
    return LogoNetwork(design, features, _VGG16_BLOCKS[-1][-1] * _VGG16_GRID**2)


def _convolutions(blocks: Sequence[Sequence[int]]) -> nn.Sequential:
    """VGG's pattern without its last halving, numbered as in its published weights."""
    layers: list[nn.Module] = []
    channels = 3
    for block in blocks:
        for width in block:
            layers += [_glorot(nn.Conv2d(channels, width, 3, padding=1)), nn.ReLU(inplace=True)]
            channels = width
        layers.append(nn.MaxPool2d(2))
    return nn.Sequential(*layers[:-1])


def _glorot(layer: Any) -> Any:
    nn.init.xavier_uniform_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


class _AsImageNet(nn.Module):
    """Rescales images as pretrained weights expect them."""

    def forward(self, images: Tensor) -> Tensor:
        mean, deviation = images.new_tensor([_IMAGENET_MEAN, _IMAGENET_DEVIATION])[..., None, None]
        return ((images + 1) / 2 - mean) / deviation


class _Pooled(nn.Module):
    def __init__(self, resnet: nn.Module) -> None:
        super().__init__()
        self.resnet = resnet

    def forward(self, images: Tensor) -> Tensor:
        return torch.flatten(self.resnet(images).pooler_output, 1)
