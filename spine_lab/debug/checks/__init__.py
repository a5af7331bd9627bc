"""The checks that need no motion. They enable nothing and write to no device."""
