"""Which appliances are used together: the usage matrix, rules and clusters."""
