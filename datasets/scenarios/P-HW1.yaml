format: 1
rig: piper
description: The left follower's CAN wire is out, and the left wrist camera is unplugged.
faults:
  - {kind: unplugged, target: left_follower_wire}
  - {kind: unplugged, target: left_wrist_camera_cable}
