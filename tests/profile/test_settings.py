import pytest

from spine_lab.profile import settings
from spine_lab.profile.schema import Place

PORT = Place(file="a.ini", section="B", key="port")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[A]\nport = 1\n[B]\nport = 1\n", "[A]\nport = 1\n[B]\nport = 2\n"),
        ("\ufeff[B]\r\nPORT:1  ; was 0\r\n", "\ufeff[B]\r\nPORT:2  ; was 0\r\n"),
        ("[B]\n# port = 0\nport = 1", "[B]\n# port = 0\nport = 2"),
        (
            "[B]\r\nid = 1\r\n[C]\r\nport = 1\r\n",
            "[B]\r\nport = 2\r\nid = 1\r\n[C]\r\nport = 1\r\n",
        ),
        ("[A]\rport = 1\r[B]\rport = 1\rid = 1\r", "[A]\rport = 1\r[B]\rport = 2\rid = 1\r"),
        ("[B]", "[B]\nport = 2\n"),
        ("[A]\nport = 1\n", None),
    ],
)
def test_only_the_value_changes(before, after):
    assert settings.write(PORT, before, "2") == after


def test_a_commented_out_line_is_not_the_setting():
    place = Place(file="a.launch", pattern=r'serial="(\d+)"')
    assert settings.read(place, '<a serial="1"/>\n<!-- <a serial="2"/> -->') == "1"


def test_a_cfg_file_has_the_comments_of_an_ini_file():
    place = Place(file="rig.cfg", section="arm", key="port")
    assert settings.read(place, "[arm]\n;port = old\nport = new ; why\n") == "new"
