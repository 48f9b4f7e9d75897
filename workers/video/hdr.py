"""HDR and wide colour, brought to what an ordinary screen shows (ITU-R BT.2100 and BT.2408)."""

from functools import cache, lru_cache
from threading import get_ident

import av
import numpy as np
from av.filter import Graph
from av.video.reformatter import ColorPrimaries, ColorTrc
from numpy.typing import NDArray

from workers.video.frames import Size

Light = NDArray[np.float64]  # the last axis is red, green and blue

HDR_TRANSFERS = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)

_WHITE_NITS = 203  # a white shirt, as opposed to the sun on it
_KNEE = 0.5  # of white: darker tones, grass and skin among them, are left as they are
_SDR_GAMMA = 2.4
_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])
_LUMINANCE = np.array([0.2627, 0.6780, 0.0593])
_FORMAT = "rgb48le"
_SCALER_WHITE = 255 * 256  # where the scaler puts full signal in 16 bits
_THREADED_PIXELS = 500_000  # whole HD pictures, and not a detector's thumbnails
_TABLE_LEVEL = 8  # a Hald table of 64 steps a channel


def needs_tone_mapping(picture: av.VideoFrame) -> bool:
    return picture.color_trc in HDR_TRANSFERS or picture.color_primaries == ColorPrimaries.BT2020


def tone_mapped(picture: av.VideoFrame, size: Size) -> av.VideoFrame:
    """The picture at this size, as BT.709 RGB."""
    graph, source = _graph(get_ident(), buffer_options(picture), picture.color_trc, size)
    source.push(picture)
    mapped = graph.vpull()
    mapped.color_trc, mapped.color_primaries = ColorTrc.BT709, ColorPrimaries.BT709
    return mapped


def buffer_options(picture: av.VideoFrame) -> str:
    """What a filter graph has to know of the pictures that it will be fed."""
    return (
        f"video_size={picture.width}x{picture.height}:pix_fmt={picture.format.name}:time_base=1/25"
        f":pixel_aspect=1/1:colorspace={picture.colorspace}:range={picture.color_range}"
    )


@lru_cache(maxsize=8)
def _graph(
    thread: int, options: str, transfer: int, size: Size
) -> tuple[Graph, av.filter.context.FilterContext]:
    # The scaler can tone-map too, but takes seconds to set up for each size.
    table = av.VideoFrame.from_ndarray(_table(transfer), _FORMAT)
    table.pts = -1  # before every picture
    graph = Graph()
    graph.threads = 0 if size[0] * size[1] > _THREADED_PIXELS else 1
    source, table_source, look_up = (
        graph.add("buffer", options),
        graph.add("buffer", buffer_options(table)),
        graph.add("haldclut"),
    )
    scale = graph.add("scale", f"{size[0]}:{size[1]}:flags=area")
    graph.link_nodes(source, scale, graph.add("format", _FORMAT), look_up, graph.add("buffersink"))
    table_source.link_to(look_up, 0, 1)
    graph.configure()
    table_source.push(table)
    table_source.push(None)
    return graph, source


@cache
def _table(transfer: int) -> NDArray[np.uint16]:
    steps = np.minimum(np.linspace(0, 65535 / _SCALER_WHITE, _TABLE_LEVEL**2), 1)
    signal = np.stack(np.meshgrid(steps, steps, steps, indexing="ij")[::-1], axis=-1)
    light = np.maximum(_light(signal, transfer) @ _TO_BT709.T, 0)
    # Dimming all three channels by the brightest one's factor keeps the hue.
    peak = np.maximum(light.max(axis=-1, keepdims=True), _KNEE)
    over = (peak - _KNEE) / (1 - _KNEE)
    ceiling = _KNEE + (1 - _KNEE) * over / (1 + over) if transfer in HDR_TRANSFERS else np.minimum(peak, 1)
    coded = (light * ceiling / peak) ** (1 / _SDR_GAMMA)
    return np.round(coded * 65535).astype(np.uint16).reshape(_TABLE_LEVEL**3, _TABLE_LEVEL**3, 3)


def _light(signal: Light, transfer: int) -> Light:
    """What a reference screen gives off, with white at 1."""
    if transfer == ColorTrc.SMPTE2084:
        power = signal ** (1 / 78.84375)
        nits = 10000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (
            1 / 0.1593017578125
        )
    elif transfer == ColorTrc.ARIB_STD_B67:
        scene = np.where(
            signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        )
        nits = 1000 * scene * (scene @ _LUMINANCE)[..., None] ** 0.2
    else:
        return signal**_SDR_GAMMA
    return nits / _WHITE_NITS
