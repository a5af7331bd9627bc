format: 1
text: Inspect door 1.
world: campus
robots: [spot, jackal]
faults:
  - {kind: blind_camera, target: spot_1, at_s: 0}
checks: {reached: [door_1 by jackal_1]}
