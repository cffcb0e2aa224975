from datetime import UTC, date, datetime

import pytest

from orangecontrib.discern.core.arff import ArffError

from .texts import one_column, read

JAVA_TO_STRING = "EEE MMM dd HH:mm:ss zzz yyyy"


def parsed(pattern, text):
    return read(one_column(f'date "{pattern}"', f'"{text}"'))


@pytest.mark.parametrize(
    ("pattern", "text", "utc"),
    [
        ("yyyy-MM-dd", "2020-1-2", "2020-01-02"),
        ("yyyy-MM-dd", "1900-01-01", "1900-01-01"),
        ("yyyy-MM-dd HH:mm:ss", "2020-01-02 03:04:05.0", "2020-01-02 03:04:05"),
        ("yyyyMMddHHmmssSSS", "20200102030405006", "2020-01-02 03:04:05.006"),
        ("ddMMMyyyy", "02JAN2020", "2020-01-02"),
        ("MMMM d, yyyy h:mm a", "May 2, 2020 12:30 AM", "2020-05-02 00:30"),
        ("MMMM d, yyyy h:mm a", "Dec 2, 2020 12:30 pm", "2020-12-02 12:30"),
        ("KK:mm a", "11:30 PM", "1970-01-01 23:30"),
        ("kk:mm", "24:30", "1970-01-01 00:30"),
        ("HH:mm:ss.S", "01:02:03.5", "1970-01-01 01:02:03.005"),
        ("h 'o''clock'", "5 o'clock", "1970-01-01 05:00"),
        ("EEE", "Mon", "1970-01-05"),
        ("yyyy-DDD", "2020-366", "2020-12-31"),
        ("yyyy年M月d日", "2020年1月2日", "2020-01-02"),
        ("yyyy-MM-dd'T'HH:mm:ssXXX", "2020-01-02T03:04:05Z", "2020-01-02 03:04:05"),
        ("yyyy-MM-dd'T'HH:mm:ssXXX", "2020-01-02T03:04:05+05:30", "2020-01-01 21:34:05"),
        ("yyyy-MM-dd HH:mmZ", "2020-01-02 03:04 -0130", "2020-01-02 04:34"),
        (JAVA_TO_STRING, "Thu Jul 02 03:04:05 PDT 2020", "2020-07-02 10:04:05"),
        (JAVA_TO_STRING, "Thu Jan 02 03:04:05 GMT-8:00 2020", "2020-01-02 11:04:05"),
    ],
)
def test_patterns(pattern, text, utc):
    expected = datetime.fromisoformat(utc).replace(tzinfo=UTC).timestamp()
    assert parsed(pattern, text).values[0, 0] == expected


@pytest.mark.parametrize("years_from_now", [-79, 0, 19])
def test_two_digit_years_lie_around_today(years_from_now):
    year = date.today().year + years_from_now
    expected = datetime(year, 1, 1, tzinfo=UTC).timestamp()
    assert parsed("yy", f"{year % 100:02}").values[0, 0] == expected


@pytest.mark.parametrize(
    ("pattern", "text", "message"),
    [
        ("yyyy-MM-dd", "2021-02-29", "Line 4.*not a valid date"),
        ("yyyy-MM-dd", "02/01/2020", "Line 4.*does not match the date pattern 'yyyy-MM-dd'"),
        ("yyyy-MM-dd", "2020-01-02 10:00", "Line 4.*does not match"),
        ("hh:mm", "13:00", r"Line 4.*hh must be in 1\.\.12"),
        ("HH:mm a", "03:30 PM", "Line 4.*does not agree with AM or PM"),
        ("yyyy-MM-DD", "2020-05-06", "Line 4.*D is the day of the year"),
        (JAVA_TO_STRING, "Fri Jan 02 03:04:05 UTC 2020", "Line 4.*another day of the week"),
        (JAVA_TO_STRING, "Thu Jan 02 03:04:05 IST 2020", "Line 4.*IST is unknown or ambiguous"),
        ("yyyy-MM-ddTHH", "", "Line 2.*'T' has no meaning"),
        ("yyyy 'at", "", "Line 2.*not closed"),
        ("yyyy-ww", "", "Line 2.*counts weeks"),
        ("d-" * 101, "", "Line 2.*limit for a date pattern is 200"),
    ],
)
def test_refusals(pattern, text, message):
    with pytest.raises(ArffError, match=message):
        parsed(pattern, text)
