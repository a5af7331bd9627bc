format: 2
interfaces:
  radio: {driver: ethernet, subnet: 10.42.0.0/24}
  can_adapter: {driver: can, link: can_drive, bitrate: 1000000}
  drive: {driver: canopen, adapter: can_adapter, node: 1, ticks_per_metre: 10000}
  camera: {driver: realsense, fps: 15}
