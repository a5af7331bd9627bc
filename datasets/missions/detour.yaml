format: 1
text: Go to parking lot 1.
world: campus
robots: [jackal]
faults:
  - {kind: blocked_road, target: road_1 road_2}
checks: {reached: [parking_lot_1]}
