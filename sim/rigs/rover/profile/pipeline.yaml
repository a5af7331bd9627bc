format: 2
commands:
  can_up: {stage: set_up, run: python can_up.py}
  radio_link: {stage: bring_up, run: python radio.py, ready: Linked}
  camera_stream: {stage: bring_up, run: python camera.py, ready: Streaming, timeout_s: 16}
  roll: {stage: teleoperation, run: python drive.py, after: [can_up], ready: Rolling}
