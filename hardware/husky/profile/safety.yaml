format: 2
before_motion: The Husky rolls 15 cm back and forth. Is everyone clear of it?
