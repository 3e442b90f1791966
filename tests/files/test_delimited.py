import csv
import gzip
import io
import sys

import numpy as np
import pytest

from tests.files.samples import classes, columns, content, load_like, read, saved, set_aside
from winnowlab import InputError
from winnowlab.data.loading.load import load, load_with_table
from winnowlab.files.readers import limits, tall

CLEAN = "âge,größe,city,class\n34,1.82,Köln,yes\n51,,New York,no\n27,1234.5,Köln,no\n1200,-0.25,São Paulo,yes\n"
EXPECTED = (
    {
        "âge": [34, 51, 27, 1200],
        "größe": [1.82, None, 1234.5, -0.25],
        "city": ["Köln", "New York", "Köln", "São Paulo"],
    },
    ["yes", "no", "no", "yes"],
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def rewritten(**settings):
    text = io.StringIO()
    csv.writer(text, **settings).writerows(csv.reader(CLEAN.splitlines()))
    return text.getvalue()


SAVED_FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",,", ",?,")
    .replace("New York", '"New York"')
    .replace("São Paulo", '"São Paulo"')
    .replace(",", "  "),
    "padded": CLEAN.replace(",", " ; "),
    "padded quotes": rewritten(quoting=csv.QUOTE_ALL).replace(",", " , "),
    "all quoted": rewritten(quoting=csv.QUOTE_ALL),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "big-endian utf-16": f"\ufeff{CLEAN}".encode("utf-16-be"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1234", "1.234").replace("1200", "1.200"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').replace("1200", '"1,200"'),
    "thousands spaces": GERMAN.replace("1234", "1\u202f234"),
    "currency": CLEAN.replace("1.82", "$1.82").replace("-0.25", "($0.25)"),
    "percent": CLEAN.replace("1.82", "182%"),
    "percent after a space": GERMAN.replace("1,82", "182 %").replace("1234,5", "123450 %").replace("0,25", "25 %"),
    "minus signs": CLEAN.replace("-0.25", "\u22120.25"),
    "trailing minus": CLEAN.replace("-0.25", "0.25-"),
    "separator hint": f"sep=;\n{GERMAN}",
    "title": f"Survey\n\n{CLEAN}",
    "padded title": f"Survey,,,\nExported:,2024-01-31,,\n,,,\n{CLEAN}",
    "title with commas": f"North, south, east, west\n\n{CLEAN}",
    "comments": f"# made by hand\n# version 2\n{CLEAN}",
    "commented header": f"# {CLEAN}",
    "totals": f"{CLEAN}Total,1236.07,,\n",
    "totals and notes": f"{CLEAN}Total,1236.07,-,\nAverage,412,,\n,,,\nAll in EUR,,,\n* not yet final,,,\n",
    "a count of rows": f"{CLEAN}(4 rows affected)\n",
    "a note after a gap": f"{CLEAN}\nFor internal use only\n",
    "a stamp": f"{CLEAN}Exported:,2024-01-31,,\n",
    "a header of two rows": CLEAN.replace("âge,größe,city,class", "âge,Person,,class\n,größe,city,"),
    "groups above the header": f"Survey,,,\nBody,,Home,Outcome\n{CLEAN}",
    "empty rows": CLEAN.replace("no\n", "no\n\n,,,\n") + "\n\n",
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "delimiter after each row": CLEAN.replace("s\n", "s,\n").replace("no\n", "no,\n").replace("class,", "class"),
    "spelling of labels": CLEAN.replace("1234.5,Köln,no", "1234.5,köln , no"),
    **{
        f"missing as {gap}": CLEAN.replace(",,", f",{gap},")
        for gap in ("NA", "n/a", "?", "NULL", "#N/A", "-", "NaN", " ")
    },
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_each_way_to_save_a_file_gives_the_clean_result(tmp_path, form):
    assert content(read(tmp_path, SAVED_FORMS[form], target="class")) == EXPECTED


def test_standard_input_may_be_packed(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    assert content(load("-", target="class")) == EXPECTED


WESTERN = ("Köln", "España £", "€12", "é", "°C µg ±", "São João", "Ærø Å", "Neë Dädî-Laçtînâ", "m²")


@pytest.mark.parametrize(
    ("label", "encoding"),
    [
        *((label, encoding) for label in WESTERN for encoding in ("utf-8", "utf-16", "cp1252")),
        *((label, "utf-8") for label in ("👨\u200d🔬 ✅ Köln", "Łódź", "Москва", "東京")),
    ],
)
def test_odd_text_keeps_its_letters(tmp_path, label, encoding):
    text = "a,class\n" + f"{label},x\nplain,y\n" * 10
    assert label in read(tmp_path, text.encode(encoding), target="class").labels[0]
    text = f"{label};b;class\n1;2,5;x\n2;3,5;y\n"
    assert read(tmp_path, text.encode(encoding), target="class").names == (label, "b")


def test_other_encodings_are_pointed_to_their_option(tmp_path):
    russian = "рост,class\n1,x\n2,y\n".encode("cp1251")
    assert "Read the text as cp1252; --encoding gives another." in read(tmp_path, russian, target="class").notices
    assert read(tmp_path, russian, target="class", encoding="cp1251").names == ("рост",)
    with pytest.raises(InputError, match="give --encoding"):
        read(tmp_path, CLEAN.encode("utf-16-le"), target="class")
    assert read(tmp_path, CLEAN.encode("utf-16-le"), target="class", encoding="utf-16-le").n_rows == 4


def test_a_title_an_empty_row_and_decimal_commas(tmp_path):
    data = read(tmp_path, "Umfrage\n\nalter;größe;klasse\n34;1,82;ja\n40;1,7;nein\n", target="klasse")
    assert content(data) == ({"alter": [34, 40], "größe": [1.82, 1.7]}, ["ja", "nein"])
    assert "Skipped 2 lines" in data.notices[0]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1,2.5,a\n3,4.5,b\n5,6.5,a\n", ("c1", "c2")),
        ("red,big,a\nblue,big,b\nred,small,a\n", ("c1", "c2")),
        ("colour,size,class\nred,big,a\nblue,big,b\n", ("colour", "size")),
        ("400,450,kind\n" + "0.1,0.7,a\n0.3,0.2,b\n" * 3, ("400", "450")),
        ("0,1,2\n0.5,0.7,1\n0.3,0.2,0\n", ("0", "1")),
        ("a,a,,class\n1,2,3,x\n2,1,5,y\n", ("a", "a_2", "c3")),
        ('"a" "class"\n"1" 0.5 "x"\n"2" 0.7 "y"\n"3" 0.1 "y"\n', ("a",)),
    ],
)
def test_names(tmp_path, text, names):
    assert read(tmp_path, text, target="last").names == names


def test_thousands_in_a_comma_separated_file(tmp_path):
    assert columns(read(tmp_path, 'n,class\n"1,234",a\n987,b\n', target="class")) == {"n": [1234, 987]}


@pytest.mark.parametrize(("cell", "with_point", "with_comma"), [("1,234", 1234, 1.234), ("1.234", 1.234, 1234)])
def test_an_unclear_decimal_mark_is_asked_for(tmp_path, cell, with_point, with_comma):
    text = f"n;class\n987;b\n{cell};a\n"
    with pytest.raises(InputError, match=r"line 3, column 'n'.*--decimal"):
        read(tmp_path, text, target="class")
    assert columns(read(tmp_path, text, target="class", decimal="."))["n"] == [987, with_point]
    assert columns(read(tmp_path, text, target="class", decimal=","))["n"] == [987, with_comma]


def test_na_is_a_country_and_otherwise_missing(tmp_path):
    data = read(tmp_path, "country,n,answer,class\nNA,NA,NA,a\nDE,1,yes,b\nFR,2,none,a\n", target="class")
    assert columns(data) == {"country": ["NA", "DE", "FR"], "n": [None, 1, 2], "answer": [None, "yes", "none"]}


def test_options_settle_labels_and_missing_values(tmp_path):
    text = "zip,n,gene,size,class\n007,-999,AA,s,a\n010,1,Aa,S,b\n007,2,aa,NA,a\n"
    data = read(tmp_path, text, target="class", nominal="zip", missing=[-999], exact_labels=True)
    assert columns(data) == {
        "zip": ["007", "010", "007"],
        "n": [None, 1, 2],
        "gene": ["AA", "Aa", "aa"],
        "size": ["s", "S", "NA"],
    }
    assert read(tmp_path, text, target="class").labels == {2: ("AA", "Aa", "aa"), 3: ("S",)}


def test_a_word_among_numbers_does_not_make_them_labels(tmp_path):
    text = "n,class\n" + "".join(f"{number * 1.5},{number % 2}\n" for number in range(12)) + "<5,1\n"
    with pytest.raises(InputError, match=r"data.csv, line 14, column 'n': '<5' is not a number"):
        read(tmp_path, text, target="class")
    assert columns(read(tmp_path, text, target="class", numeric="n"))["n"][-2:] == [16.5, None]
    assert read(tmp_path, "doors,class\n2,a\n3,b\n4,a\n5more,b\n", target="class").labels[0] == ("2", "3", "4", "5more")


def test_dates_are_asked_about_only_when_they_are_used(tmp_path):
    text = "day,n,class\n01/02/1970,1,a\n03/01/1970,5,b\n"
    assert set_aside(read(tmp_path, text, target="class")) == {"day": "date"}
    with pytest.raises(InputError, match=r"line 2, column 'day'.*--date-format"):
        read(tmp_path, text, target="class", time="day")
    assert (read(tmp_path, text, target="class", time="day", date_format="%d/%m/%Y").time / 86400).tolist() == [31, 2]


def test_times_of_day(tmp_path):
    text = "at,day,class\n1:30 PM,13.01.1970 00:01:02,a\n00:05,14.01.1970,b\n"
    data = read(tmp_path, text, target="class", use=["at", "day"])
    assert columns(data) == {"at": [48600, 300], "day": [12 * 86400 + 62, 13 * 86400]}


@pytest.mark.parametrize(
    "day", ["1970-01-14", "14.01.1970", "1/14/1970 12:00 AM", "14-Jan-70", "1970-01-14T01:00+01:00"]
)
def test_dates(tmp_path, day):
    assert read(tmp_path, f"day,n,class\n{day},1,a\n{day},2,b\n", target="class", time="day").time[0] == 13 * 86400


def test_messages_that_start_with_a_quote_stay_apart(tmp_path):
    texts = [
        '"Well, he said so',
        "see you at noon",
        'and that was that"',
        "win a prize\tnow",
        "call me back please",
        "a b c",
    ]
    lines = "".join(f"{label}\t{text}\n" for label, text in zip(["ham", "spam"] * 3, texts, strict=True))
    data = read(tmp_path, lines, "messages")
    assert (data.texts["c2"].tolist(), classes(data), data.n_features) == (texts, ["ham", "spam"] * 3, 0)


def test_quoted_fields_hold_delimiters_quotes_and_line_ends(tmp_path):
    for delimiter in ",\t":
        text = 'a|n|class\n"x|""y""\nz"|1|p\nw|2|q\nw|3|q\n'.replace("|", delimiter)
        assert columns(read(tmp_path, text, target="class"))["a"] == [f'x{delimiter}"y"\nz', "w", "w"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n1,2,x\n3,y\n4,5,x\n", "line 3: 2 fields, but the header has 3"),
        ("a,b,c\n1,2\n3,4,y\n4,5,x\n", "line 2: 2 fields"),
        ("a,b,c\n1,2,x\n3,4,5,y\n4,5,x\n", "line 3: 4 fields"),
        ("a,b,c\n1,2,x\n3,4,5,\n4,5,x\n", "line 3: 4 fields"),
        ("1,2\n3,4,y\n4,5,x\n6,7,x\n", "line 1: 2 fields, but the other rows have 3"),
        ('a,b,c\n1,2,"x\ny"\n\n3,4\n4,5,x\n', "line 5: 2 fields"),
        ('a,b,c\n1,2,x\n3,4,"y\n4,5,x\n', "line 3: a quote"),
        ("a,b,c\n1,2,x\n3,inf,y\n", "line 3, column 'b': the value is infinite"),
        ("a,b,c\n", "no rows"),
        ("", "empty"),
        ("\n\n", "empty"),
        (b"\x1f\x8bbroken", "cannot unpack"),
    ],
)
def test_broken_files(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text, target="last")


def test_cells_stay_as_written(tmp_path):
    _, table = load_with_table(saved(tmp_path, "a,b,class\n007,1234567890123456789,x\n1.50,,y\n"), target="class")
    assert [cells.to_list() for cells in table.cells([1, 0])] == [["1234567890123456789", None], ["007", "1.50"]]


def random_file(seed):
    """A table with gaps, quotes and late surprises; now and then with a broken row."""
    rng = np.random.default_rng(seed)
    pools = [
        ["1", "2.5", "-3e2", "007"],
        ["1", "", "NA", " 4"],
        ["x", "y,z", 'q"', "NA", ""],
        ["1,5", "2,25"],
        ["u", "v"],
    ]
    chosen = [pools[at] for at in rng.integers(len(pools), size=4)]
    rows = [["a", "b", "c", "d"], *([str(rng.choice(pool)) for pool in chosen] for _ in range(150))]
    rows[140] = [rows[140], rows[140][:3], [*rows[140], "9"], [], [""] * 4, ["late"] * 4, ["a\nb"] * 4][seed % 7]
    text = io.StringIO()
    csv.writer(text, delimiter=",;"[seed % 2], lineterminator=["\n", "\r\n"][seed % 3 > 0]).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("seed", range(42))
def test_large_files_read_as_small_ones_do(tmp_path, monkeypatch, seed):
    def outcome():
        try:
            data, table = load_with_table(saved(tmp_path, random_file(seed)), needs_target=False)
        except InputError as error:
            return str(error)
        return columns(data), data.notices, table.line_of(145), [cells.to_list() for cells in table.cells([3, 0, 1])]

    as_small = outcome()
    monkeypatch.setattr(tall, "FEWEST_BYTES", 0)
    assert outcome() == as_small


def test_limits(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="the limit is 2,000,000"):
        read(tmp_path, "," * limits.MOST_COLUMNS)
    monkeypatch.setattr(limits, "MOST_UNPACKED_BYTES", 2**26)
    with pytest.raises(InputError, match="unpacks to over the limit"):
        read(tmp_path, gzip.compress(b"0" * 2**20) * 65)


def test_names_that_repeat_under_merged_cells_take_their_group(tmp_path):
    text = (
        "Report,,,,,,,\n,,,,,,,\nSpring,,,,Autumn,,,class\nlow,mid,high,rain,low,mid,high,\n"
        + "1,2,3,4,5,6,7,a\n2,3,4,5,6,7,9,b\n"
    )
    names = read(tmp_path, text, target="class").names
    assert names == ("Spring low", "Spring mid", "Spring high", "rain", "Autumn low", "Autumn mid", "Autumn high")


@pytest.mark.parametrize("fewest_bytes", [0, tall.FEWEST_BYTES])
def test_a_last_row_with_little_in_it_is_no_note(tmp_path, monkeypatch, fewest_bytes):
    monkeypatch.setattr(tall, "FEWEST_BYTES", fewest_bytes)
    rows = "city,a,b,class\n" + "Bonn,1,2,x\nNew York,2,1,y\n" * 3

    def count(last):
        return load_with_table(saved(tmp_path, rows + last), target="class")[1].n_rows

    assert (count("New York,,,\n"), count("Source: census,,,\n"), count("Total,9,9,\n")) == (7, 6, 6)
    with pytest.raises(InputError, match="line 8: 1 field"):
        count("New York\n")


@pytest.mark.parametrize("form", ["{} kg", "{}kg", "{} m²", "{}\u00a0EUR", "EUR {}", "R${}", "{} mg/dl", "{}°C"])
def test_numbers_that_share_a_unit_are_numbers(tmp_path, form):
    cells = [form.format(f"{row},5") for row in range(8)]
    text = "size;n;class\n" + "".join(f"{cell};1;{'xy'[row % 2]}\n" for row, cell in enumerate([*cells, "n/a"]))
    data = read(tmp_path, text, target="class")
    assert columns(data)["size"] == [*(row + 0.5 for row in range(8)), None]
    assert "as numbers of" in data.notices[0]
    assert set(read(tmp_path, text, target="class", nominal="size").labels[0]) == set(cells)
    assert columns(load_like(saved(tmp_path, f"size;n;class\n{cells[3]};1;x\n"), data.schema))["size"] == [3.5]


@pytest.mark.parametrize(
    "cells",
    [["36 months", "60 months"], [*(f"{size} kg" for size in range(8)), "500 g"], [f"{house}a" for house in range(8)]],
)
def test_a_scale_mixed_units_and_codes_stay_labels(tmp_path, cells):
    text = "size,n,class\n" + "".join(f"{cell},1,x\n{cell},2,y\n" for cell in cells)
    assert set(read(tmp_path, text, target="class").labels[0]) == set(cells)


def test_a_full_stop_makes_no_new_label_nor_does_another_way_to_write_a_flag(tmp_path):
    data = read(tmp_path, "paid,class\nTRUE,>50K\nFALSE,<=50K\nTRUE,>50K.\nTRUE,>50K\n", target="class")
    assert classes(data) == [">50K", "<=50K", ">50K", ">50K"]
    later = load_like(saved(tmp_path, "paid,class\n0,<=50K.\n1,>50K.\n"), data.schema)
    assert content(later) == ({"paid": ["FALSE", "TRUE"]}, ["<=50K", ">50K"])


GENES = "gene\ts1\ts2\ts3\nTP53\t1.5\t7.5\t2\nMYC\t3\t2.5\t4\n"
ABOUT_SAMPLES = '!Sample_source\t"a"\t"b"\t"c"\n!Sample_channels\t"1"\t"1"\t"1"\n' * 25


@pytest.mark.parametrize(
    "text",
    [
        GENES,
        "gene\tabout\ts1\ts2\ts3\nTP53\ta tumour protein\t1.5\t7.5\t2\nMYC\tan oncogene\t3\t2.5\t4\n",
        f'!Series_title\t"x"\n\n{ABOUT_SAMPLES}!series_matrix_table_begin\n{GENES}!series_matrix_table_end\n',
    ],
    ids=["plain", "annotated", "series matrix"],
)
def test_gene_tables_as_they_are_published(tmp_path, text):
    labels = saved(tmp_path, "sample,status\ns3,ill\ns1,well\ns2,ill\n", "labels.csv")
    data = read(tmp_path, text, "genes.txt", transpose=True, labels=labels, id="sample")
    assert content(data) == ({"TP53": [1.5, 7.5, 2], "MYC": [3, 2.5, 4]}, ["well", "ill", "ill"])
    assert set_aside(data) == {"sample": "identifier"}
