"""The process that takes jobs from the queue and does them."""
