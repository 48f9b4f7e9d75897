"""What a strict player demands of an H.264 MP4, checked without the code under test."""

import ctypes
import re
import struct
import subprocess
from collections import defaultdict
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_int, c_ubyte, c_uint64, c_void_p
from ctypes.util import find_library
from itertools import pairwise

import av
import numpy as np

from tests.tools import program, unavailable


def assert_well_formed(path):
    data, at, boxes = path.read_bytes(), 0, []
    while at < len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        boxes.append(kind)
        at += size
    assert boxes.index(b"moov") < boxes.index(b"mdat")
    with av.open(path) as container:
        video = container.streams.video[0]
        assert (video.codec_tag, video.codec_context.name) == ("avc1", "h264")
        assert video.format.name in ("yuv420p", "yuvj420p")
        assert all(stream.profile == "LC" for stream in container.streams.audio)
        assert all(stream.start_time == 0 for stream in container.streams)
        stamps = [(packet.dts, packet.pts) for packet in container.demux(video) if packet.size]
    assert all(a[0] < b[0] for a, b in pairwise(stamps))
    assert all(dts <= pts for dts, pts in stamps)

    header, *pictures = syntax_of(path)
    assert len(pictures) == len(stamps)
    sequence_ids = header["seq_parameter_set_id"][: header["nal_unit_type"].count(7)]
    assert len(set(sequence_ids)) == len(sequence_ids)
    assert len(set(header["pic_parameter_set_id"])) == len(header["pic_parameter_set_id"])
    sequence_of = dict(
        zip(header["pic_parameter_set_id"], header["seq_parameter_set_id"][len(sequence_ids) :], strict=True)
    )
    assert set(sequence_of.values()) <= set(sequence_ids)
    for name in ("level_idc", "max_dec_frame_buffering", "max_num_reorder_frames"):
        assert header[name] == header[name][:1] * len(sequence_ids) != []
    assert max(header["max_num_ref_frames"]) <= header["max_dec_frame_buffering"][0]
    assert pictures[0]["idr_pic_id"]
    for picture in pictures:
        assert not {7, 8} & set(picture["nal_unit_type"])
        assert set(picture["pic_parameter_set_id"]) <= set(sequence_of)
    for before, after in pairwise(pictures):
        assert not set(before["idr_pic_id"]) & set(after["idr_pic_id"])
        if not after["idr_pic_id"]:  # only an IDR picture may change the sequence set
            assert len({sequence_of[p["pic_parameter_set_id"][0]] for p in (before, after)}) == 1


def syntax_of(path):
    """The values of some header fields: first of the avcC record, then of each packet."""
    options = "-map 0:v -c copy -bsf:v trace_headers -f null -"
    trace = subprocess.run(
        [program("ffmpeg"), "-i", path, *options.split()], capture_output=True, text=True, check=True
    )
    tables = []
    for part in trace.stderr.split("] Packet: "):
        tables.append(defaultdict(list))
        for name, value in re.findall(
            r" (nal_unit_type|\w+_set_id|idr_pic_id|level_idc|max_\w+) +[01]+ = (\d+)", part
        ):
            tables[-1][name].append(int(value))
    return tables


class _Output(ctypes.Structure):
    """OpenH264's SBufferInfo."""

    _fields_ = [
        ("ready", c_int),
        ("stamp_in", c_uint64),
        ("stamp_out", c_uint64),
        ("width", c_int),
        ("height", c_int),
        ("format", c_int),
        ("strides", c_int * 2),
        ("planes", POINTER(c_ubyte) * 3),
    ]


def decoded_by_openh264(path, *, restart_at_idr=False):
    """The luma of each picture in time order, from Cisco's decoder with error concealment off.

    In any stream with B-frames, it lets an IDR picture overwrite one that is waiting to be shown.
    Restarting it there gives the true pixels; running it straight through tests the joins.
    """
    runs = [[]]
    with av.open(path) as container:
        video = container.streams.video[0]
        start_codes = av.BitStreamFilterContext("h264_mp4toannexb", video)
        for packet in container.demux(video):
            if restart_at_idr and packet.is_keyframe:
                runs.append([])
            runs[-1] += start_codes.filter(packet) if packet.size else []
    return [picture for run in runs for picture in _openh264(run)]


def _openh264(packets):
    library = ctypes.CDLL(find_library("openh264") or unavailable("libopenh264 is not installed"))
    decoder = POINTER(POINTER(c_void_p))()
    assert library.WelsCreateDecoder(byref(decoder)) == 0
    methods = decoder[0]
    initialise = CFUNCTYPE(c_int, c_void_p, c_char_p)(methods[0])
    decode = CFUNCTYPE(c_int, c_void_p, c_char_p, c_int, c_void_p, c_void_p)(methods[3])
    flush = CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p)(methods[5])
    assert initialise(decoder, bytes(64)) == 0
    planes, pictures = (c_void_p * 3)(), []

    def keep(output):
        if output.ready:
            rows = np.ctypeslib.as_array(output.planes[0], (output.height, output.strides[0]))
            pictures.append((output.stamp_out, rows[:, : output.width].copy()))
        return output.ready

    for packet in packets:
        output = _Output(stamp_in=packet.pts)
        assert decode(decoder, bytes(packet), packet.size, planes, byref(output)) == 0
        keep(output)
    while flush(decoder, planes, byref(output := _Output())) == 0 and keep(output):
        pass
    library.WelsDestroyDecoder(decoder)
    return [picture for _, picture in sorted(pictures, key=lambda stamped: stamped[0])]
