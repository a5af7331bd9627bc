format: 1
rig: xtrainer
description: The right wrist camera is unplugged, and the left one's cable is broken.
faults:
  - {kind: unplugged, target: right_wrist_camera_cable}
  - {kind: broken, target: left_wrist_camera_cable}
