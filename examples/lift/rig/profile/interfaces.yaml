format: 2
interfaces:
  can_adapter: {driver: can, link: can_lift, bitrate: 250000}
  lift: {driver: lift, adapter: can_adapter}
