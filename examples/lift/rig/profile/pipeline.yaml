format: 2
commands:
  can_up: {stage: set_up, run: python can_up.py}
  move: {stage: teleoperation, run: python raise_and_lower.py, after: [can_up], ready: Moving}
