from contextlib import suppress

import av
from hypothesis import given
from hypothesis import strategies as st

from tests.workers.video.fields import code, packed, parameter_sets
from workers.video import h264
from workers.video.buffering import with_one_buffer

payloads = st.lists(st.sampled_from([0, 0, 0, 1, 2, 3, 128, 255])).map(lambda values: bytes([*values, 128]))


@given(payloads)
def test_escaping_hides_every_start_code_and_can_be_undone(payload):
    unit = h264.escape(b"\x65" + payload)
    assert h264.split_units(b"\0\0\1" + unit, None) == [unit]
    assert h264.unescape(unit) == b"\x65" + payload


@given(st.integers(0, 255), st.integers(0, 255), st.text("01"))
def test_rewriting_an_id_leaves_the_other_bits(old, new, rest):
    def picture_set(own_id):
        return h264.escape(b"\x68" + packed(code(own_id) + code(0) + rest + "1"))

    assert h264.rewrite(picture_set(old), {h264.PictureSet.parse(picture_set(old)).id: new}) == picture_set(
        new
    )


def test_sets_come_to_ask_for_one_buffer(plain):
    with av.open(plain) as container:
        stated = h264.read_header(container.streams.video[0].codec_context.extradata)[1][0]
    unstated = h264.split_units(parameter_sets(), None)[0]
    before = h264.SequenceSet.parse(unstated)
    bare = h264.escape(packed(h264.to_bits(h264.unescape(unstated))[: before.usability_at] + "01"))
    for unit in with_one_buffer([stated, unstated, bare], reordered=1):
        assert h264.to_bits(h264.unescape(unit)).rstrip("0").endswith(code(2) + code(16) + "1")
        assert (unit[3], h264.SequenceSet.parse(unit).size) == (30, before.size)


def test_a_header_gives_back_its_sets():
    sequence_set, picture_set = h264.split_units(parameter_sets(), None)
    assert h264.read_header(h264.write_header([sequence_set], [picture_set])) == (
        4,
        [sequence_set, picture_set],
    )
    assert h264.SequenceSet.parse(sequence_set).size == (192, 112)


@given(st.sampled_from([b"\x65", b"\x41", b"\x67", b"\x68"]), st.binary(max_size=40))
def test_damage_is_malformed_or_a_slice_and_never_a_crash(kind, data):
    with suppress(h264.Malformed):
        slices, _ = h264.Parser(parameter_sets()).parse(b"\0\0\1" + kind + data)
        assert slices
