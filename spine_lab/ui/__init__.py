"""What people see: the operator console, reports, and accounts in the terminal."""
