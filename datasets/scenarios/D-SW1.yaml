format: 1
rig: xtrainer
description: The client calls another port than the server's, and the launcher takes the server's port itself.
faults:
  - {kind: wrong_endpoint, target: client}
  - {kind: port_taken, target: launcher}
