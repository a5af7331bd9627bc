format: 1
text: Inspect car 2.
world: campus
robots: [spot, husky, jackal]
faults:
  - {kind: wrong_prior, target: car_2}
checks: {described: [car_2]}
