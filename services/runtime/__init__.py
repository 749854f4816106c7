"""What a process runs on: settings, logs, the cache and the current actor."""
