format: 1
text: Go to the greenhouse.
world: campus
robots: [husky, jackal]
checks: {reached: [greenhouse]}
