format: 1
text: Map the barn, the orchard and the pasture.
world: storm
robots: [spot, husky, jackal, uav]
faults:
  - {kind: flat_battery, target: uav_1, at_s: 5}
checks: {reached: [barn, orchard, pasture]}
