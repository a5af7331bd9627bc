format: 1
text: Go to the gym, the cafeteria and parking lot 1.
world: campus
robots: [spot, husky, jackal]
checks: {reached: [gym, cafeteria, parking_lot_1]}
