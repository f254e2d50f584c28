"""What the arithmetic families share: functions, expressions in them, sets and real constants."""
