import pytest

import elasticurve as ec


@pytest.fixture
def read_table(tmp_path):
    def read(text, name="data.csv", file_encoding="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(file_encoding))
        return ec.read(tmp_path / name, **options)

    return read
