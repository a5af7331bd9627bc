"""Shortens the watch before a close, and the test of a twin's health, in most tests.

Python runs this file at its start, so a test's workers, kernels and commands are shortened too.
It imports nothing of spine_lab, as some tests count what a command imports.
"""

import sys
from importlib.machinery import PathFinder

WATCH_S, HEALTH_TEST_S = 5.0, 15.0


def shorten_the_watch(context, setattr=setattr):
    for_arm = context.Tolerances.for_arm

    def with_a_short_watch(tolerances, kind):
        watch = {} if "watch_s" in tolerances.model_fields_set else {"watch_s": WATCH_S}
        return for_arm(tolerances, kind).model_copy(update=watch)

    setattr(context.Tolerances, "for_arm", with_a_short_watch)


def shorten_the_health_test(random_teleoperation, setattr=setattr):
    setattr(random_teleoperation, "DURATION_S", HEALTH_TEST_S)


CHANGES = {
    "spine_lab.devices.context": shorten_the_watch,
    "spine_lab.sim.random_teleoperation": shorten_the_health_test,
}


class ChangeOnImport:
    @staticmethod
    def find_spec(name, path, target=None):
        if name not in CHANGES:
            return None
        spec = PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module

        def execute_and_change(module):
            execute(module)
            CHANGES[name](module)

        spec.loader.exec_module = execute_and_change
        return spec


if __name__ == "sitecustomize":
    sys.meta_path.insert(0, ChangeOnImport)
