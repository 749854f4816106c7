"""A run's rules, as a RulesQuery selects them."""
