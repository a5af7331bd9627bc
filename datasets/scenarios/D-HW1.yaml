format: 1
rig: xtrainer
description: The emergency stop is latched.
faults:
  - {kind: latched, target: estop}
