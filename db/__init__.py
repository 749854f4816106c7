"""The store: SQLAlchemy models, queries and Alembic migrations."""
