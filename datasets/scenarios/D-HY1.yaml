format: 1
rig: xtrainer
description: The right wrist camera is a broken unit, and its serial in the settings does not exist.
faults:
  - {kind: broken, target: right_wrist_camera}
  - {kind: wrong_serial, target: right_wrist_camera}
