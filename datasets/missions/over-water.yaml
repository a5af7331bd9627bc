format: 1
text: Map the pond.
world: campus
robots: [spot, husky, jackal, uav]
checks: {reached: [pond by uav_1]}
