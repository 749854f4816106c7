release: python -m services.cli migrate
web: gunicorn app:server --bind 0.0.0.0:${PORT:-8000} --workers ${WEB_CONCURRENCY:-2} --threads 4
worker: python -m services.cli worker
