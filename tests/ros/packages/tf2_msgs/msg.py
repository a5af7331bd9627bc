"""A stand-in for tf2_msgs, which has no wheel. Importing it teaches rclpy its one message.

The transforms are real geometry_msgs. They cross real DDS, with the QoS that is asked for, but
serialised inside a std_msgs/String.
"""

import json

from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import String


class TFMessage:
    def __init__(self, transforms=()):
        self.transforms = list(transforms)

    def get_fields_and_field_types(self):
        return {"transforms": "sequence<geometry_msgs/TransformStamped>"}


def create_publisher(node, kind, *rest, _real=Node.create_publisher, **options):
    publisher = _real(node, String if kind is TFMessage else kind, *rest, **options)
    if kind is TFMessage:
        publish = publisher.publish
        publisher.publish = lambda message: publish(
            String(data=json.dumps([serialize_message(t).hex() for t in message.transforms]))
        )
    return publisher


def create_subscription(
    node, kind, topic, handle, *rest, _real=Node.create_subscription, **options
):
    def unpack(message):
        packed = map(bytes.fromhex, json.loads(message.data))
        handle(TFMessage(deserialize_message(each, TransformStamped) for each in packed))

    if kind is TFMessage:
        return _real(node, String, topic, unpack, *rest, **options)
    return _real(node, kind, topic, handle, *rest, **options)


Node.create_publisher, Node.create_subscription = create_publisher, create_subscription
