format: 2
failure_modes:
  stopped: {applies_to: [estop], breaks: released, prior: 0.04, text: "is engaged, or has timed out"}
