"""A user's own program, in plain rclpy. It reads one request a line, and prints what comes back.

`call SERVICE WORDS` waits for the response, and `send` does not. `read TYPE TOPIC` gives the
times of three messages, and the last.
"""

import importlib
import json
import sys
import time

import rclpy
from rcl_interfaces.msg import Parameter, ParameterType, ParameterValue
from rcl_interfaces.srv import SetParametersAtomically

rclpy.init()
node = rclpy.create_node("client")


def call(service, words="", waits=True):
    client = node.create_client(SetParametersAtomically, f"/spine_ht/{service}")
    assert client.wait_for_service(60)
    time.sleep(1)  # For the server to find this client too.
    spec = ParameterValue(type=ParameterType.PARAMETER_STRING, string_value=words)
    request = SetParametersAtomically.Request(parameters=[Parameter(name="spec", value=spec)])
    response = client.call_async(request)
    rclpy.spin_until_future_complete(node, response, timeout_sec=150 if waits else 0.2)
    return json.loads(response.result().result.reason) if waits else None


def send(service, words):
    return call(service, words, waits=False)


def read(kind, topic):
    package, name = kind.split("/")
    heard, deadline = [], time.monotonic() + 60
    kind = getattr(importlib.import_module(f"{package}.msg"), name)
    tap = node.create_subscription(kind, topic, lambda m: heard.append((time.monotonic(), m)), 10)
    while len(heard) < 3 and time.monotonic() < deadline:
        rclpy.spin_once(node, timeout_sec=0.1)
    node.destroy_subscription(tap)
    last = heard[-1][1]
    return [when for when, _ in heard], last.data if package == "std_msgs" else str(last)


for line in sys.stdin:
    verb, *arguments = json.loads(line)
    print(json.dumps({"call": call, "send": send, "read": read}[verb](*arguments)), flush=True)
