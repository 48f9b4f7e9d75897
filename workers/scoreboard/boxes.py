"""Geometry of the boxes around text."""

from workers.video.frames import Box, Pixels


def width(box: Box) -> int:
    return box.right - box.left


def height(box: Box) -> int:
    return box.bottom - box.top


def middle_x(box: Box) -> float:
    return (box.left + box.right) / 2


def middle_y(box: Box) -> float:
    return (box.top + box.bottom) / 2


def around(*boxes: Box) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def grown(box: Box, across: float, down: float, size: tuple[int, int]) -> Box:
    """The box with a margin, kept inside a picture of this width and height."""
    return Box(
        max(0, round(box.left - across)),
        max(0, round(box.top - down)),
        min(size[0], round(box.right + across)),
        min(size[1], round(box.bottom + down)),
    )


def shifted(box: Box, across: int, down: int) -> Box:
    return Box(box.left + across, box.top + down, box.right + across, box.bottom + down)


def share_inside(box: Box, other: Box) -> float:
    """How much of `box` lies in `other`, from 0 to 1."""
    across = min(box.right, other.right) - max(box.left, other.left)
    down = min(box.bottom, other.bottom) - max(box.top, other.top)
    return max(0, across) * max(0, down) / max(1, width(box) * height(box))


def gap_x(one: Box, other: Box) -> int:
    """The room between two boxes from side to side; negative when they overlap."""
    return max(one.left, other.left) - min(one.right, other.right)


def gap_y(one: Box, other: Box) -> int:
    return max(one.top, other.top) - min(one.bottom, other.bottom)


def in_a_row(one: Box, other: Box) -> bool:
    return abs(middle_y(one) - middle_y(other)) <= 0.3 * max(height(one), height(other))


def size_of(picture: Pixels) -> tuple[int, int]:
    return picture.shape[1], picture.shape[0]


def cut(picture: Pixels, box: Box) -> Pixels:
    return picture[box.top : box.bottom, box.left : box.right]
