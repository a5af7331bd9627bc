format: 2
playbooks:
  - verb: release
    applies_to: [estop]
    text: Make sure that everyone is clear. Release Spot's stop button, and then its software stop.
    seconds: 30
    cures: [stopped]
