format: 1
rig: piper
description: The left wrist camera is unplugged, and its serial in the launch file is wrong.
faults:
  - {kind: unplugged, target: left_wrist_camera_cable}
  - {kind: wrong_serial, target: left_wrist_camera}
