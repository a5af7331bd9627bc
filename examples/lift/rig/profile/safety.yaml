format: 2
before_motion: The lift is about to move. Is everyone clear of it?
