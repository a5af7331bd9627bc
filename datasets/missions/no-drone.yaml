format: 1
text: Map the quad with the drone.
world: campus
robots: [spot, husky, jackal]
checks: {outcome: impossible, idle: [spot_1, husky_1, jackal_1]}
