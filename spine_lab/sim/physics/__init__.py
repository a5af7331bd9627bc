"""Arms under gravity, on MuJoCo or PyBullet, from one description."""
