"""The TransNet V2 network (Souček and Lokoč, 2020).

Activations are kept as [clip, frame, row, column, channel]. Seen that way, each factorised 3D
convolution is two 2D ones on channels-last memory, which need no copy between them.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

FRAME_SIZE = (48, 27)
WINDOW_FRAMES = 100  # the length of the clips it was trained on
DILATIONS = (1, 2, 4, 8)

_NEIGHBOURS = 101  # a frame is compared with itself and 50 frames on either side
_SIMILARITY_FEATURES = 128
_LAST_PIXELS = 6 * 3  # what three halvings leave of a frame


class TransNetV2(nn.Module):
    def __init__(self, filters: int = 16, hidden: int = 1024) -> None:
        """The defaults are the published sizes."""
        super().__init__()
        widths = [len(DILATIONS) * filters * 2**stage for stage in range(3)]
        self.stages = nn.ModuleList(map(_Stage, [3, *widths], widths))
        self.embedding = nn.Linear(sum(widths), _SIMILARITY_FEATURES)
        self.learnt_similarity = nn.Linear(_NEIGHBOURS, _SIMILARITY_FEATURES)
        self.colour_similarity = nn.Linear(_NEIGHBOURS, _SIMILARITY_FEATURES)
        self.hidden = nn.Linear(2 * _SIMILARITY_FEATURES + _LAST_PIXELS * widths[-1], hidden)
        self.dropout = nn.Dropout(0.5)
        self.middle_head = nn.Linear(hidden, 1)
        self.extent_head = nn.Linear(hidden, 1)

    def forward(self, clips: Tensor) -> Tensor:
        """From RGB bytes [clip, frame, 27, 48, 3] to logits [clip, frame, 2].

        The first logit marks the middle frame of a transition, and the second all its frames.
        For a cut, both mark the last frame of the old shot.
        """
        pictures = clips.float() / 255
        summaries = []
        for stage in self.stages:
            pictures = stage(pictures)
            summaries.append(pictures.mean(dim=(2, 3)))
        features = [
            self.colour_similarity(_likeness_to_neighbours(_histograms(clips))).relu(),
            self.learnt_similarity(_likeness_to_neighbours(self.embedding(torch.cat(summaries, 2)))).relu(),
            pictures.flatten(2),
        ]
        hidden = self.dropout(self.hidden(torch.cat(features, 2)).relu())
        return torch.cat([self.middle_head(hidden), self.extent_head(hidden)], 2)


class _Stage(nn.Module):
    """Two cells with a shortcut past the second, then half the resolution."""

    def __init__(self, channels_in: int, channels: int) -> None:
        super().__init__()
        self.cells = nn.ModuleList([_Cell(channels_in, channels), _Cell(channels, channels)])

    def forward(self, pictures: Tensor) -> Tensor:
        first = self.cells[0](pictures)
        both = first + self.cells[1](first)
        return _clips(functional.avg_pool2d(_images(both), 2), like=both)


class _Cell(nn.Module):
    """Four branches side by side, each looking a different distance in time."""

    def __init__(self, channels_in: int, channels: int) -> None:
        super().__init__()
        width = channels // len(DILATIONS)
        self.branches = nn.ModuleList(_Branch(channels_in, width, dilation) for dilation in DILATIONS)
        self.norm = nn.BatchNorm2d(channels, eps=1e-3)

    def forward(self, pictures: Tensor) -> Tensor:
        joined = torch.cat([branch(pictures) for branch in self.branches], -1)
        return _clips(self.norm(_images(joined)).relu_(), like=pictures)


class _Branch(nn.Module):
    def __init__(self, channels_in: int, channels: int, dilation: int) -> None:
        super().__init__()
        self.space = nn.Conv2d(channels_in, 2 * channels, 3, padding=1, bias=False)
        self.time = nn.Conv2d(
            2 * channels, channels, (3, 1), padding=(dilation, 0), dilation=(dilation, 1), bias=False
        )

    def forward(self, pictures: Tensor) -> Tensor:
        pictures = _clips(self.space(_images(pictures)), like=pictures)
        frames_by_pixels = pictures.flatten(2, 3).permute(0, 3, 1, 2)
        return self.time(frames_by_pixels).permute(0, 2, 3, 1).unflatten(2, pictures.shape[2:4])


def _images(pictures: Tensor) -> Tensor:
    """All frames of all clips as one batch for a 2D layer."""
    return pictures.flatten(0, 1).permute(0, 3, 1, 2)


def _clips(images: Tensor, *, like: Tensor) -> Tensor:
    return images.permute(0, 2, 3, 1).unflatten(0, like.shape[:2])


def _histograms(clips: Tensor) -> Tensor:
    """Each frame's pixel counts in 8 × 8 × 8 colour bins."""
    red, green, blue = (clips.flatten(2, 3).long() // 32).unbind(-1)
    bins = 64 * red + 8 * green + blue
    counts = torch.zeros(*clips.shape[:2], 512, device=clips.device)
    return counts.scatter_add_(2, bins, torch.ones_like(bins, dtype=counts.dtype))


def _likeness_to_neighbours(vectors: Tensor) -> Tensor:
    """The cosine of each frame's vector with those around it, and 0 beyond the clip's ends."""
    unit = functional.normalize(vectors, dim=2)
    cosines = functional.pad(unit @ unit.mT, (_NEIGHBOURS // 2, _NEIGHBOURS // 2))
    return cosines.unfold(2, _NEIGHBOURS, 1).diagonal(dim1=1, dim2=2).mT
