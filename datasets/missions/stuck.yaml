format: 1
text: Inspect car 1.
world: campus
robots: [spot, jackal]
faults:
  - {kind: stuck, target: spot_1, at_s: 20}
checks: {described: [car_1]}
