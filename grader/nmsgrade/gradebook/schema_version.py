"""Give a new gradebook its schema version, before nbgrader tries to.

nbgrader would run the program `alembic`, which may not be on the PATH. It would also write its own
folder's name in Windows' code page, which may lack a letter of the user's name.
"""

from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from nbgrader.dbutil import ALEMBIC_DIR
from sqlalchemy import NullPool, create_engine, inspect


def stamp_if_new(db_url: str) -> None:
    """Call this before nbgrader opens the database. nbgrader then adds its own tables."""
    with create_engine(db_url, poolclass=NullPool).begin() as connection:
        if not inspect(connection).get_table_names():
            MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")
