format: 1
rig: xtrainer
description: The robot-control Ethernet cable is out, and the launcher has both controllers on the wrong subnet.
faults:
  - {kind: unplugged, target: control_cable}
  - {kind: wrong_subnet, target: launcher}
