# A made-up floor, as an example. One of its doors is too narrow for Spot and the Husky.
image: lab.png
mode: trinary
resolution: 0.05
origin: [-4.5, -6.0, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.25
