"""Small videos whose every frame shows its number, with clicks at known times; and how to read those back.

Files are made and read by the `ffmpeg` program, which shares no code with the copy inside PyAV.
"""

import shlex
import subprocess
import wave

import av
import numpy as np

from tests.tools import program

FPS, RATE = 25, 48000
SIZE = (192, 112)
BITS = 12
GRASS = (40, 160, 60)  # the wrong matrix moves this by 15 levels or more
H264 = "-c:v libx264 -preset veryfast -g 25 -sc_threshold 0 -b_strategy 0 -pix_fmt yuv420p"


def ffmpeg(*arguments, data=None):
    command = [program("ffmpeg"), "-v", "error", "-y", *map(str, arguments)]
    done = subprocess.run(command, input=data, capture_output=True, check=False)
    assert (done.returncode, done.stderr.decode()) == (0, "")
    return done.stdout


def paint(number, grass=GRASS):
    """The number in black and white bars above; grass on the left and something moving on the right."""
    width, height = SIZE
    picture = np.empty((height, width, 3), np.uint8)
    picture[: height // 2] = np.repeat((number >> np.arange(BITS)) % 2 * 255, width // BITS)[:, None]
    picture[height // 2 :, : width // 2] = grass
    x, y = np.meshgrid(np.arange(width // 2) + 2 * number, np.arange(height // 2))
    picture[height // 2 :, width // 2 :] = (128 + 60 * np.sin(x / 5) * np.cos(y / 7))[..., None]
    return picture


def number_in(picture):
    height, width = picture.shape[:2]
    bars = picture[height // 4, ((np.arange(BITS) + 0.5) * width / BITS).astype(int)]
    return int((bars.reshape(BITS, -1).mean(axis=1) > 100) @ (1 << np.arange(BITS)))


def grass_in(picture):
    return picture[picture.shape[0] * 3 // 4, picture.shape[1] // 4].astype(int)


def click_times_s(duration_s):
    """Unevenly spaced, so that no shift of the sound passes for none."""
    times = np.cumsum(np.resize([0.33, 0.47, 0.29, 0.41, 0.55], int(duration_s * 3) + 1))
    return times[times < duration_s - 0.05]


def film(path, options=H264, *, count=125, first=0, sound="-c:a aac", inputs="", grass=GRASS):
    """Write `count` frames, numbered from `first`. `sound` is its options, or None for a silent film."""
    clicks = path.with_name(f"{path.name}.wav")
    samples = np.zeros(count * RATE // FPS, np.int16)
    for time_s in click_times_s(count / FPS):
        start = round(time_s * RATE)
        samples[start : start + 480] = 25000 * np.sin(np.arange(480) * 2 * np.pi * 1500 / RATE)
    with wave.open(str(clicks), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
    ffmpeg(
        *(
            "-f",
            "rawvideo",
            "-pix_fmt",
            "rgb24",
            "-s",
            "{}x{}".format(*SIZE),
            "-r",
            FPS,
            "-i",
            "-",
            "-i",
            clicks,
        ),
        *shlex.split(f"{inputs} -threads 1 {options} {'-an' if sound is None else sound}"),
        path,
        data=b"".join(paint(first + number, grass).tobytes() for number in range(count)),
    )
    clicks.unlink()
    return path


def strictly_decoded(path, pixel_format="rgb24"):
    """Every picture as stored, from a decoder that stops at the first fault."""
    with av.open(path) as container:
        width, height = container.streams.video[0].width, container.streams.video[0].height
    strict = "-xerror -err_detect crccheck+bitstream+buffer+explode -noautorotate -threads 1"
    output = f"-fps_mode passthrough -enc_time_base -1 -pix_fmt {pixel_format} -f rawvideo -"
    pixels = np.frombuffer(ffmpeg(*strict.split(), "-i", path, *output.split()), np.uint8)
    return (
        pixels.reshape(-1, height, width, 3)
        if pixel_format == "rgb24"
        else pixels.reshape(-1, height * 3 // 2, width)
    )


def numbers_in(path):
    return [number_in(picture) for picture in strictly_decoded(path)]


def onsets_s(samples, rate):
    loud = np.flatnonzero(np.abs(samples) > 0.2)
    return loud[np.diff(loud, prepend=-rate) > rate * 0.03] / rate


def clicks_in(path):
    output = ["-map", "0:a", "-ac", 1, "-ar", RATE, "-f", "f32le", "-"]
    return onsets_s(np.frombuffer(ffmpeg("-xerror", "-i", path, *output), np.float32), RATE)


def planned_clicks_s(times_s, segments):
    planned, start_s = [], 0.0
    for segment in segments:
        planned += [time_s - segment.start_s + start_s for time_s in times_s if segment.holds(time_s)]
        start_s += segment.duration_s
    return planned


def overwrite(path, start, data):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(data)


def packets_of(path):
    with av.open(path) as container:
        return [packet for packet in container.demux(video=0) if packet.size]
