format: 2
playbooks:
  - verb: power_on
    applies_to: [lidar]
    text: Check the lead and the fuse of the lidar's interface box, and wait a minute for it to spin.
    seconds: 80
    cures: [lidar_unpowered]
  - verb: replace
    applies_to: [lidar, camera]
    text: Replace the {part} with a spare, and restart its driver.
    seconds: 600
    cures: [dead_sensor]
