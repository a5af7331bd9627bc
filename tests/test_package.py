import subprocess
import sys

import pytest

import spine_lab as sl


def test_the_import_loads_no_heavy_library():
    code = "import sys, spine_lab; print({'numpy', 'mujoco', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_every_public_name_loads():
    assert [getattr(sl, name).__name__ for name in sl.__all__] == sl.__all__


def test_a_wrong_name_lists_the_right_ones():
    with pytest.raises(AttributeError, match="Twin"):
        sl.Twins  # noqa: B018


def test_the_tests_cannot_reach_a_robot():
    with pytest.raises(RuntimeError, match="loopback"):
        sys.audit("socket.connect", None, ("192.168.5.1", 29999))
