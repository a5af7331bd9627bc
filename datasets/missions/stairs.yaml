format: 1
text: Inspect the bench.
world: campus
robots: [spot, husky, jackal]
checks: {reached: [bench_1 by spot_1], described: [bench_1]}
