"""H.264 with each field in its own packet, as camcorders write it and x264 cannot. Pixels are stored raw."""

import re
from fractions import Fraction

import av

from tests.workers.video.films import FPS, SIZE, paint

COLUMNS, ROWS = SIZE[0] // 16, 4  # macroblocks of a field; 16 lines of the frame are cropped


def code(value):
    return f"{value + 1:b}".zfill(2 * (value + 1).bit_length() - 1)


def packed(bits):
    bits += "0" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8)


def unit(header, payload):
    return b"\0\0\0\1" + bytes([header]) + re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", payload)


def parameter_sets():
    counts = code(0) + code(0) + code(2) + code(2) + "0"  # id, frame number bits, order type, references
    shape = code(COLUMNS - 1) + code(ROWS - 1) + "001" + "1" + code(0) * 3 + code(4)
    timing = "1" + "0000" + "1" + f"{1:032b}{2 * FPS:032b}" + "1" + "0000"
    picture = code(0) * 2 + "00" + code(0) * 3 + "000" + code(0) * 3 + "000"
    return unit(0x67, bytes([77, 0, 30]) + packed(counts + shape + timing + "1")) + unit(
        0x68, packed(picture + "1")
    )


def field(planes, number, bottom):
    is_idr = number == 0 and not bottom
    bits = (
        code(0) + code(7) + code(0) + f"{number:04b}1{bottom}" + (code(0) + "00" if is_idr else "0") + code(0)
    )
    payload = b""
    for row in range(ROWS):
        for column in range(COLUMNS):
            payload += packed(bits + code(25))  # I_PCM
            bits = ""
            for plane, side in zip(planes, (16, 8, 8), strict=True):
                block = plane[bottom::2][row * side :, column * side :][:side, :side]
                payload += block.tobytes().ljust(side * side, b"\x80")
    return (parameter_sets() if is_idr else b"") + unit(0x65 if is_idr else 0x61, payload + b"\x80")


def field_coded(path, count):
    with av.open(path, "w") as container:
        stream = container.add_mux_stream("h264", FPS, width=SIZE[0], height=SIZE[1])
        for number in range(count):
            yuv = av.VideoFrame.from_ndarray(paint(number), "rgb24").to_ndarray(format="yuv420p")
            planes = [yuv[: SIZE[1]], *yuv[SIZE[1] :].reshape(2, SIZE[1] // 2, -1)]
            for bottom in (0, 1):
                packet = av.Packet(field(planes, number % 12, bottom))
                packet.stream, packet.time_base = stream, Fraction(1, 2 * FPS)
                packet.pts = packet.dts = 2 * number + bottom
                container.mux(packet)
    return path
