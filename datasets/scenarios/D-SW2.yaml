format: 1
rig: xtrainer
description: The version check rejects the installed firmware, and a camera's serial is one that does not exist.
faults:
  - {kind: wrong_version_check, target: client}
  - {kind: wrong_serial, target: top_camera}
