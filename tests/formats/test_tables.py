import csv
import io
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from paraph.errors import BadTable
from paraph.formats.tables import read_table

CLEAN = [{"account": "007", "signer": "Zoë, Jr", "image": "a.tif"}, {"account": "021000021:42", "image": "b.tif"}]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def rows(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_table(path, ("account", "image"), ("signer",)))

    return rows


@pytest.mark.parametrize(
    "text",
    [
        'account,signer,image\n007,"Zoë, Jr",a.tif\n021000021:42,,b.tif',
        "\ufeffAccount;SIGNER;Image\r\n007;Zoë, Jr;a.tif\r\n;;\r\n021000021:42;;b.tif\r\n",
        'Cards, "2027;;\n\n Image \taccount\tsigner\tbranch\ra.tif\t007\tZoë, Jr\tx\rb.tif\t021000021:42',
        'sep=,\n,account, signer, image,\n,007, "Zoë, Jr", a.tif,\n,Account,Signer,Image\n,021000021:42,,b.tif,,',
    ],
)
def test_a_table_as_a_spreadsheet_saves_it_reads_as_a_clean_one(read, text):
    assert [(row.cells, row.problem) for row in read(text)] == [(cells, None) for cells in CLEAN]


@pytest.mark.parametrize(
    ("row", "named"),
    [
        ("1.23E+11;x;a", "rounded"),
        ("1,23e+11;x;a", "rounded"),
        ("021000021:1E+11;x;a", "rounded"),
        (";x;a", "no account"),
        ("1;x\0;a", "control"),
        ("1;x;a;b", "more cells"),
    ],
)
def test_a_doubtful_row_is_refused_by_its_line(read, row, named):
    good, bad = read(f"Title\naccount;signer;image\n1;x;a\n{row}")
    assert (good.problem, bad.line, named in bad.problem) == (None, 4, True)


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("account,image\nZoë,a".encode("cp1252"), "UTF-8"),
        ("account,image\n1,a".encode("utf-16"), "UTF-8"),
        ("1,a.tif", "header"),
        ("account,image,signer name\n1,a,x", "signer_name"),
        ("account,image,singer\n1,a,x", "singer"),
        ("account,image,account\n1,a,2", "two columns"),
        ('account,image\n1,"a\n2,b', "quotation"),
    ],
)
def test_a_table_in_doubt_is_refused_with_its_cause(read, content, named):
    with pytest.raises(BadTable, match=named):
        read(content)


@given(
    st.lists(st.text('a1,;" \n', min_size=1).map(lambda text: f"x{text}x"), min_size=2, max_size=2),
    st.sampled_from(",;\t"),
)
def test_any_cells_come_back(read, cells, delimiter):
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows([["account", "image"], cells])
    assert [list(row.cells.values()) for row in read(file.getvalue())] == [cells]


@given(st.binary(max_size=40))
def test_any_bytes_give_rows_or_a_clear_error(read, tail):
    with suppress(BadTable):
        assert all(row.problem or row.cells["account"] for row in read(b"account,image\n" + tail))
