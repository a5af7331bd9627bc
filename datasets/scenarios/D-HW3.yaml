format: 1
rig: xtrainer
description: One leader's cable is out, and so is one follower's Ethernet cable.
faults:
  - {kind: unplugged, target: left_leader_cable}
  - {kind: unplugged, target: right_follower_cable}
