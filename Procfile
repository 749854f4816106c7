release: python -m services.cli migrate
web: gunicorn app:server --bind 0.0.0.0:${PORT:-8000}
worker: python -m services.cli worker
