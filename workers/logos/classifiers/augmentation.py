"""More training frames from the ones there are."""

import math

import cv2
import numpy as np
import torch
from torch.nn import functional

from workers.logos.classifiers.examples import Examples
from workers.video.frames import Pixels

# The paper's settings of Keras's ImageDataGenerator, which reads shear in degrees and goes both ways.
_SHEAR_DEGREES = 0.2
_ZOOM = 0.2

# The paper's synthetic transition: ten frames fade in, five show the logo alone, five fade out.
_OPACITIES = np.concatenate([np.arange(1, 11) / 11, np.ones(5), np.arange(5, 0, -1) / 6])
_CREST_SHARES = (0.5, 0.9)  # of the frame's height or width

_EXPOSURE = 0.2  # every frame's brightness and contrast vary by this share of their range
_RECOLOURED_SHARE = 0.5  # of background frames
_RECOLOUR_GAINS = (0.5, 2.0)


def relight(images: torch.Tensor, is_logo: torch.Tensor) -> torch.Tensor:
    """Our addition to the paper's recipe. Without it, a few games teach that anything bright is a logo.

    Footage in any colours is still no logo, so each channel of some background frames is also stretched
    or inverted: that stands in for other kits, crowds and pitches.
    """
    count, channels = images.shape[:2]
    gain = 1 + _EXPOSURE * (2 * torch.rand(count, 1) - 1)
    offset = _EXPOSURE * (2 * torch.rand(count, 1) - 1)
    wild_gain = torch.empty(count, channels).uniform_(*_RECOLOUR_GAINS).copysign(torch.randn(count, channels))
    recoloured = ((is_logo == 0) & (torch.rand(count) < _RECOLOURED_SHARE))[:, None]
    gain = torch.where(recoloured, wild_gain, gain)
    offset = torch.where(recoloured, torch.rand(count, channels) - 0.5, offset)
    gain, offset = (values.to(images.device)[..., None, None] for values in (gain, offset))
    return (images * gain + offset).clamp(-1, 1)


def distort(images: torch.Tensor) -> torch.Tensor:
    """Shear, zoom on each axis and, half the time, mirror each image; the nearest pixel fills the edges."""
    count, _, height, width = images.shape
    shear, zoom_x, zoom_y, side = 2 * torch.rand(4, count) - 1
    transforms = torch.zeros(count, 2, 3)
    transforms[:, 0, 0] = (1 + _ZOOM * zoom_x).copysign(side)
    transforms[:, 1, 1] = 1 + _ZOOM * zoom_y
    transforms[:, 0, 1] = torch.tan(math.radians(_SHEAR_DEGREES) * shear) * height / width
    grid = functional.affine_grid(transforms.to(images.device), list(images.shape), align_corners=False)
    return functional.grid_sample(images, grid, padding_mode="border", align_corners=False)


def synthetic_wipes(examples: Examples, seed: int) -> tuple[Pixels, ...]:
    """One made-up transition for each wipe and each crest, faded over a frame of other footage."""
    generator = np.random.default_rng(seed)
    backgrounds = [frame for group in examples.background for frame in group]
    logos = [wipe[len(wipe) // 2] for wipe in examples.logo]
    logos += [
        _with_crest(logos[generator.integers(len(logos))], crest, generator) for crest in examples.crests
    ]
    return tuple(
        _blend(backgrounds[generator.integers(len(backgrounds))], logo, _OPACITIES.reshape(-1, 1, 1, 1))
        for logo in logos
    )


def _with_crest(logo: Pixels, crest: Pixels, generator: np.random.Generator) -> Pixels:
    """The league's graphic with a team's crest in its middle."""
    room, extent = np.array(logo.shape[:2]), np.array(crest.shape[:2])
    height, width = np.ceil(extent * min(room / extent) * generator.uniform(*_CREST_SHARES)).astype(int)
    fitted = np.asarray(cv2.resize(crest, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
    top, left = (room - (height, width)) // 2
    middle = np.s_[top : top + height, left : left + width]
    result = logo.copy()
    result[middle] = _blend(logo[middle], fitted[..., :3], fitted[..., 3:] / 255)
    return result


def _blend(below: Pixels, above: Pixels, opacity: np.ndarray) -> Pixels:
    return np.rint(opacity * above + (1 - opacity) * below).astype(np.uint8)
