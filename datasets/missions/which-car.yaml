format: 1
text: Inspect the car.
world: campus
robots: [spot, husky, jackal]
checks: {outcome: unclear, idle: [spot_1, husky_1, jackal_1]}
