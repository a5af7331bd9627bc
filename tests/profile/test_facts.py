import pytest

from spine_lab.profile import settings
from spine_lab.profile.builder.facts import facts_in, place_of

SAMPLES = {
    "a.ini": "[LEFT]\nport = 111\n[RIGHT]\nport = 222\n",
    "a.yaml": "left:\n  port: 111\nright:\n  port: '222'  # mine\n",
    "a.json": '{\n\t"left": {\n\t\t"port": 111\n\t},\n\t"right": {\n\t\t"port": "222"\n\t}\n}',
    "a.launch": '<arg name="left_port" default="111"/>\n<param name="right_port" value="222"/>\n',
    "a.sh": '# RIGHT_PORT=0\nLEFT_PORT=111\nexport RIGHT_PORT="222"\n',
    "a.py": "left = Arm(port=111)\nright = Arm(port=222)\n",
    "b.py": 'PORTS = {\n    "left": "111",\n    "right": "222",\n}\n',
}


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize("path", SAMPLES)
def test_a_value_is_found_with_its_side_and_found_again_when_it_has_changed(path, saved):
    text = saved(SAMPLES[path])
    (fact,) = (fact for fact in facts_in({path: text}) if fact.value == "222")
    assert "right" in fact.words
    assert "222" in text.splitlines()[fact.line - 1]
    assert settings.read(place_of(fact, text), text.replace("222", "9")) == "9"


def test_a_socket_that_is_a_key_is_told_from_its_neighbour_by_its_value():
    text = 'USB_PORTS["1-2:1.0"]="can_left:1000000"\nUSB_PORTS["1-4:1.0"]="can_right:1000000"\n'
    left, _ = facts_in({"a.sh": text})
    assert settings.read(place_of(left, text, "1-2"), text.replace("1-2", "3-1.2")) == "3-1.2"


def test_a_file_that_does_not_parse_gives_nothing():
    assert facts_in({"a.py": "x = (", "a.yaml": "a: [", "b.yaml": "&a {b: *a}"}) == []
