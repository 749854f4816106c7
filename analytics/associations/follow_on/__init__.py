"""Follow-on rules: one appliance starts during another's activation, or soon after it."""
