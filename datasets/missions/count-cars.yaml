format: 1
text: Count the cars.
world: campus
robots: [spot, husky, jackal, uav]
checks: {counted: [car]}
