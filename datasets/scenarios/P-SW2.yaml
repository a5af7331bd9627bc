format: 1
rig: piper
description: The left wrist camera's serial is wrong, and the launch file names an IK parameter file that is missing.
faults:
  - {kind: wrong_serial, target: left_wrist_camera}
  - {kind: missing_file, target: ik_params}
