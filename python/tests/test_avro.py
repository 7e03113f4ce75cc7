"""The shortcuts that the reader takes through bytes that it has seen before."""

import pytest

from melisma._avro import Frames


@pytest.fixture
def decoded():
    return []


@pytest.fixture
def frames(decoded):
    def decode(value, first):
        """A part is a name, a digit and so many bytes. A full stop ends them."""
        decoded.append(value)
        gaps, at = [], first
        while chr(value[at]) != ".":
            size = int(chr(value[at + 1]))
            gaps.append((at + 2 - first, size, chr(value[at])))
            at += 2 + size
        return gaps, at + 1 - first

    return Frames(decode)


def test_a_frame_is_decoded_once_wherever_it_lies_and_whatever_its_gaps_hold(frames, decoded):
    for value, at in [(b"a2xxb1y.", 0), (b"--a2..b1.. and more", 2)]:
        assert frames.read(value, at) == ([(2, 2, "a"), (6, 1, "b")], 8)
    assert len(decoded) == 1


def test_frames_that_start_alike_are_told_apart(frames):
    for _ in range(2):
        assert frames.read(b"a2xxb1y.", 0) == ([(2, 2, "a"), (6, 1, "b")], 8)
        assert frames.read(b"a2xxc1y.", 0) == ([(2, 2, "a"), (6, 1, "c")], 8)
        assert frames.read(b"a2xx.", 0) == ([(2, 2, "a")], 5)
        assert frames.read(b".", 0) == ([], 1)


def test_a_known_frame_that_is_cut_off_is_not_taken_for_whole(frames):
    frames.read(b"a2xxb1y.", 0)
    with pytest.raises(IndexError):
        frames.read(b"a2xxb1y", 0)
