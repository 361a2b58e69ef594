"""The databases of earlier releases, and plain SQL on them that does not go through the program."""
import contextlib
import gzip
import sqlite3
import subprocess

from isolation import SOURCE
from postgres import PROGRAMS

FIXTURES = SOURCE / "tests/fixtures"
FORMATS = [1]
POSTGRESQL_TYPES = {
    "INTEGER": "BIGINT",
    "REAL": "DOUBLE PRECISION",
    "TEXT": 'TEXT COLLATE "C"',
    "BLOB": "BYTEA",
}


def unpacked(name):
    return gzip.decompress((FIXTURES / f"{name}.gz").read_bytes())


class SqliteFile:
    def __init__(self, path):
        self.path = path

    def query(self, sql, *values):
        with contextlib.closing(sqlite3.connect(self.path, isolation_level=None)) as connection:
            return connection.execute(sql, values).fetchall()

    def integer(self, sql):
        return self.query(sql)[0][0]

    def schema(self):
        return sorted(sql for sql, in self.query("SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL"))

    def content(self):
        """The set of rows of each table."""
        tables = self.query("SELECT name FROM sqlite_schema WHERE type = 'table'")
        return {table: set(self.query(f"SELECT * FROM {table}")) for table, in tables}

    @contextlib.contextmanager
    def writer(self):
        """Holds the write lock."""
        with contextlib.closing(sqlite3.connect(self.path)) as connection:
            connection.execute("BEGIN EXCLUSIVE")
            yield


class PostgresqlDatabase:
    def __init__(self, url):
        self.psql = [PROGRAMS / "psql", "--no-psqlrc", "-qtA", "--set=ON_ERROR_STOP=1", url]

    def run(self, sql):
        return subprocess.run(self.psql, input=sql, text=True, stdout=subprocess.PIPE, check=True).stdout

    def integer(self, sql):
        return int(self.run(sql))

    @contextlib.contextmanager
    def writer(self):
        """Holds the write lock."""
        with subprocess.Popen(self.psql, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as session:
            lock = "SELECT pg_advisory_lock(hashtext('thresher'), hashtext(current_schema()));"
            print(lock, file=session.stdin, flush=True)
            session.stdout.readline()
            yield


def literal(value):
    if value is None:
        return "NULL"
    text = "\\x" + value.hex() if isinstance(value, bytes) else str(value)
    return "'" + text.replace("'", "''") + "'"


def load_into_postgresql(path, url):
    """Gives an empty PostgreSQL database the tables and rows of an SQLite file, in the same format."""
    source = SqliteFile(path)
    statements = sorted(source.schema(), key=lambda sql: sql.startswith("CREATE INDEX"))
    for ours, theirs in POSTGRESQL_TYPES.items():
        statements = [sql.replace(f" {ours},", f" {theirs},") for sql in statements]
    for table, rows in source.content().items():
        statements += [f"INSERT INTO {table} VALUES ({', '.join(map(literal, row))})" for row in rows]
    database = PostgresqlDatabase(url)
    database.run(";\n".join(["BEGIN", *statements, "COMMIT"]))
    return database
