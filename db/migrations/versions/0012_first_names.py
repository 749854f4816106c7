"""Remember what an appliance was called, so that an undo can take back a rename."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("appliances", sa.Column("first_name", sa.String()))
