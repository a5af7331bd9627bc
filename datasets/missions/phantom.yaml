format: 1
text: Count the crates.
world: yard
robots: [spot, husky, jackal]
faults:
  - {kind: false_detection, target: crate dock_3}
checks: {counted: [crate]}
