"""The profile: all that the debugger knows about a robot."""

from spine_lab.devices.context import Bindings
from spine_lab.profile.bindings import load_bindings, save_bindings
from spine_lab.profile.doctor import doctor, load_profile
from spine_lab.profile.profile import Profile

__all__ = ["Bindings", "Profile", "doctor", "load_bindings", "load_profile", "save_bindings"]
