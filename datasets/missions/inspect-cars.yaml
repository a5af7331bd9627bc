format: 1
text: Inspect car 1 and car 2.
world: campus
robots: [spot, husky, jackal]
checks: {described: [car_1, car_2]}
