"""Kinds of device, as the debugger knows them. Each is a plug-in; docs/add-a-device.md has one."""

from typing import Literal

ArmKind = Literal["industrial", "hobby"]
