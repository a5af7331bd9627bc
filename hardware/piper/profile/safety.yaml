format: 2
before_motion: The followers move whenever the leaders do. Is everyone clear of both?
