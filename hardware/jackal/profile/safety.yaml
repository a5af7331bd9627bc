format: 2
before_motion: The Jackal rolls 15 cm back and forth. Is everyone clear of it?
