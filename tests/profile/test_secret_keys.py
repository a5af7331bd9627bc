import pytest

from spine_lab.profile.secret_keys import blank_secrets


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "written",
    [
        "SECRET_KEY: LEAK",
        "aws_secret_access_key = LEAK",
        '{"api-key": "LEAK"}',
        "cloud:\n  password:\n    LEAK",
        "token: |\n  LEAK\n  LEAK",
        'os.environ["API_TOKEN"] = "LEAK"',
        '<param name="password" value="LEAK"/>',
        "<arg default='LEAK'\n  name='cloud/api_key'/>",
        "<password>LEAK</password>",
        "url: rtsp://admin:LEAK@127.0.0.1/s",
        "upload --token LEAK --fast",
        "roslaunch a.launch password:=LEAK",
        "-----BEGIN RSA PRIVATE KEY-----\nLEAK\n-----END RSA PRIVATE KEY-----",
        "echo LEAK | sudo -S ip link",
        "sshpass -p LEAK ssh robot",
        "curl -H 'Authorization: Bearer LEAK'",
        "WiFi-Pass: LEAK",
        "wandb_key=LEAK0123456789abcdef0",
        "login hf_LEAK" + "a" * 30,
        "send eyJLEAK0123456.eyJ0123456789.abc",
    ],
)
def test_a_secret_is_blanked_and_every_line_keeps_its_number(written, newline):
    text = f"{written}\nfps: 30\n".replace("\n", newline)
    blanked = blank_secrets({"f": text})["f"]
    assert "LEAK" not in blanked
    assert blanked.split(newline).index("fps: 30") == written.count("\n") + 1


def test_a_long_secret_is_blanked_where_a_program_prints_it():
    texts = {"a.yaml": "token: 'abc123xyz'", "output": "sending abc123xyz"}
    assert blank_secrets(texts)["output"] == "sending <hidden value>"


def test_what_only_sounds_like_one_stays():
    texts = {"f": "max_tokens = 5\ntokenizer: bert\nif token:\n    go()\nurl: tcp://host:80/a\n"}
    assert blank_secrets(texts) == texts
