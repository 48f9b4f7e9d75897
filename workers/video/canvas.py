"""The size and colours of a clip, and the filters that bring any picture to them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, groupby

import av
from av.filter import Graph
from av.video.reformatter import ColorRange

from workers.video.frames import Size
from workers.video.hdr import buffer_options, needs_tone_mapping, tone_mapped
from workers.video.picture import UNSPECIFIED, Colours, Orientation, colour_matrix
from workers.video.probe import VideoInfo

_BT709 = Colours(1, 1, 1, full_range=False)
_SLIVER = 4  # pixels: a gap this thin comes from rounding to even sizes, and gets no black bar
_SDR_MATRICES = (1, 5, 6)  # BT.709 and the two names of BT.601


@dataclass(frozen=True)
class Canvas:
    size: Size
    colours: Colours

    @classmethod
    def for_video(cls, info: VideoInfo) -> "Canvas":
        """As like the video as a clip may be, so that copied and encoded pictures match."""
        size = (max(info.width // 2 * 2, 2), max(info.height // 2 * 2, 2))
        if is_copyable(info):
            return cls(size, info.colours)
        return cls(size, _BT709)

    def at_most(self, side: int) -> "Canvas":
        if max(self.size) <= side:
            return self
        width, height = (max(length * side // max(self.size) // 2 * 2, 2) for length in self.size)
        return Canvas((width, height), _BT709)

    def takes_copies_of(self, info: VideoInfo) -> bool:
        return is_copyable(info) and (info.size, info.colours) == (self.size, self.colours)

    def fit(self, pictures: Iterable[av.VideoFrame], info: VideoInfo) -> Iterator[av.VideoFrame]:
        """One upright, progressive, 8-bit picture of this canvas for each that was decoded."""

        def kind(picture: av.VideoFrame) -> tuple[int, int, str, int, int, bool]:
            interlaced = info.interlaced or bool(picture.interlaced_frame)
            return (
                picture.width,
                picture.height,
                picture.format.name,
                picture.colorspace,
                picture.color_range,
                interlaced,
            )

        def in_ordinary_colours(picture: av.VideoFrame) -> av.VideoFrame:
            if not needs_tone_mapping(picture):
                return picture
            width, height = info.orientation.turn(self._fitted(info.size))
            return tone_mapped(picture, (width, picture.height if picture.interlaced_frame else height))

        for (*_, interlaced), alike in groupby(map(in_ordinary_colours, pictures), kind):
            first = next(alike)
            graph = self._graph(first, info, interlaced=interlaced)
            for number, picture in enumerate(chain([first], alike, [None])):
                if picture is not None:
                    picture.pts = number
                graph.vpush(picture)
                with suppress(av.BlockingIOError, av.EOFError):
                    while True:
                        yield graph.vpull()

    def _graph(self, picture: av.VideoFrame, info: VideoInfo, *, interlaced: bool) -> Graph:
        steps = [("buffer", buffer_options(picture))]
        if interlaced:
            steps.append(("bwdif", "mode=send_frame:deint=interlaced"))
        width, height = self._fitted(info.size)
        stored_width, stored_height = info.orientation.turn((width, height))
        if {picture.width - stored_width, picture.height - stored_height} in ({1}, {0, 1}):
            steps.append(("crop", f"{stored_width}:{stored_height}:0:0"))  # scaling by a pixel would blur
        steps.append(("scale", f"{stored_width}:{stored_height}:{self._colour_options(picture)}"))
        steps += [("format", "yuv420p"), *_turns(info.orientation)]
        if (width, height) != self.size:
            steps.append(("pad", f"{self.size[0]}:{self.size[1]}:-1:-1"))
        graph = Graph()
        graph.threads = 1
        graph.link_nodes(*(graph.add(*step) for step in steps), graph.add("buffersink")).configure()
        return graph

    def _fitted(self, size: Size) -> Size:
        scale = min(self.size[0] / size[0], self.size[1] / size[1])
        width, height = (max(round(length * scale / 2) * 2, 2) for length in size)
        if self.size[0] - width <= _SLIVER and self.size[1] - height <= _SLIVER:
            return self.size
        return width, height

    def _colour_options(self, picture: av.VideoFrame) -> str:
        out_range = ColorRange.JPEG if self.colours.full_range else ColorRange.MPEG
        options = (
            f"out_range={out_range.value}:out_color_matrix={colour_matrix(self.colours.matrix, self.size)}"
        )
        if not picture.format.is_rgb:
            options += (
                f":in_color_matrix={colour_matrix(picture.colorspace, (picture.width, picture.height))}"
            )
        return options


def is_copyable(info: VideoInfo) -> bool:
    """Whether the video's own packets would show properly in any browser."""
    return (
        info.codec == "h264"
        and info.pixel_format in ("yuv420p", "yuvj420p")
        and info.orientation == Orientation()
        and info.colours.matrix in (*_SDR_MATRICES, UNSPECIFIED)
        and info.size == info.stored_size
        and not (info.interlaced or info.hdr)
    )


def _turns(orientation: Orientation) -> list[tuple[str, str]]:
    steps = [
        (orientation.transposed, ("transpose", "cclock_flip")),
        (orientation.flip_x, ("hflip", "")),
        (orientation.flip_y, ("vflip", "")),
    ]
    return [step for needed, step in steps if needed]
