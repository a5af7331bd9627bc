format: 2
failure_modes:
  lidar_unpowered: {applies_to: [lidar], breaks: connected, prior: 0.012, text: has no power}
  dead_sensor: {applies_to: [lidar, camera], breaks: connected, prior: 0.003, text: has failed}
