format: 1
rig: piper
description: The left CAN adapter is unplugged, and the set-up script expects three adapters.
faults:
  - {kind: unplugged, target: left_can_adapter}
  - {kind: wrong_adapter_count, target: can_config}
