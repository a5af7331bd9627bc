format: 1
text: Inspect the pump.
world: campus
robots: [spot, husky, jackal]
checks: {described: [pump_1]}
