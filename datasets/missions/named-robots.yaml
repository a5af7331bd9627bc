format: 1
text: Have Jackal inspect the forklift. Meanwhile, send Husky to dock 3.
world: yard
robots: [spot, husky, jackal]
checks: {reached: [forklift_1 by jackal_1, dock_3 by husky_1], idle: [spot_1]}
