format: 2
before_motion: Spot does not move in this test, but it walks on once the case closes. Go on?
