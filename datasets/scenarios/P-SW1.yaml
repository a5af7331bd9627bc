format: 1
rig: piper
description: The left CAN adapter's USB address is wrong, and an old Pinocchio in the user site hides the environment's.
faults:
  - {kind: wrong_usb_address, target: left_can_adapter}
  - {kind: shadowed_package, target: pinocchio}
