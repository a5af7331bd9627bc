format: 1
text: If door 2 is open, go to the gym. Otherwise go to parking lot 1.
world: campus
robots: [spot, husky, jackal]
checks: {reached: [parking_lot_1], avoided: [gym]}
