"""One made-up year of Chicago's, written as each publisher would write it."""

from datetime import UTC, datetime, timedelta
from itertools import groupby
from zoneinfo import ZoneInfo

HOUR = timedelta(hours=1)
CHICAGO, BERLIN = ZoneInfo("America/Chicago"), ZoneInfo("Europe/Berlin")
YEAR = [1_000 + 7 * (at // 24 % 53) + 12 * min(at % 24, 19) + at % 5 for at in range(8_760)]
SUN = [max(0, 6 - abs(at % 24 - 12)) / 8 for at in range(8_760)]


def hours(zone=CHICAGO, values=YEAR, parts=1):
    """Each step's start and end by the local clock, and its value."""
    first, step = datetime(2023, 1, 1, tzinfo=zone).astimezone(UTC), HOUR / parts
    for at in range(len(values) * parts):
        start = first + at * step
        yield start.astimezone(zone), (start + step).astimezone(zone), values[at // parts]


def utc(time):
    return time.astimezone(UTC)


def us(time):
    return f"{time.month}/{time.day}/{time.year} {time.hour % 12 or 12}:{time:%M:%S %p}"


def days(zone=CHICAGO):
    return ((day, list(rows)) for day, rows in groupby(hours(zone), lambda row: row[0].date()))


def ercot():
    yield "Hour Ending,COAST,EAST,WEST,ERCOT"
    for start, _, mw in hours():
        stamp = f"{start:%m/%d/%Y} {start.hour + 1:02}:00{' DST' * start.fold}"
        yield f"{stamp},{mw / 2},{mw / 4},{mw / 4},{mw}"


def ercot_by_day():
    yield "OperDay,HourEnding,NORTH,SOUTH,TOTAL,DSTFlag"
    rows = [
        f"{start:%m/%d/%Y},{start.hour + 1:02}:00,{mw - 9},9,{mw},{'NY'[start.fold]}"
        for start, _, mw in hours()
    ]
    yield from sorted(rows, key=lambda row: row[-1] == "N")


def pjm():
    yield (
        "datetime_beginning_utc,datetime_beginning_ept,nerc_region,mkt_region,zone,load_area,mw,"
        "is_verified"
    )
    for start, _, mw in hours(ZoneInfo("America/New_York")):
        for area, share in (
            ("AEP,AEPAPT", 0.25),
            ("AEP,AEPOPT", 0.75),
            ("CE,CE", 2),
            ("RTO,RTO", 3),
        ):
            yield f"{us(utc(start))},{us(start)},RFC,WEST,{area},{mw * share},{start.month < 12}"


def pjm_by_day():
    yield "DATE,COMP," + ",".join(f"HE{hour:02}" for hour in range(1, 26)) + ",MAX"
    for day, rows in days():
        cells = [str(mw) for *_, mw in rows]
        cells[2:2] = ["0"] * (len(cells) == 23)
        yield f"{day:%m/%d/%Y},CE," + ",".join([*cells, ""][:25]) + f",{max(cells)}"


def pjm_unsorted():
    yield "Datetime,COMED_MW"
    for _, rows in reversed(list(days())):
        for start, _, mw in rows:
            yield f"{start.replace(tzinfo=None) + HOUR},{mw}.0"


def eia_balance():
    yield (
        '"Balancing Authority","Data Date","Hour Number","Local Time at End of Hour",'
        '"UTC Time at End of Hour","Demand Forecast (MW)","Demand (MW)","Net Generation (MW)",'
        '"Demand (MW) (Imputed)","Demand (MW) (Adjusted)","Net Generation (MW) from Solar",Region'
    )
    for name, times in (("AECI", 3), ("ERCO", 1)):
        for day, rows in days():
            for number, (_, end, mw) in enumerate(rows, 1):
                load = f'"{mw * times:,}"'
                when = f"{day:%m/%d/%Y},{number},{us(end)},{us(utc(end))}"
                yield f'{name},{when},"1,111",{load},"2,222",,{load},40,R{name}'


def eia_monitor():
    yield "BA Code,Timestamp (Hour Ending),Demand (MWh),Demand Forecast (MWh),Net Generation (MWh)"
    for _, end, mw in hours():
        half = "a.m." if end.hour < 12 else "p.m."
        yield f"ERCO,{us(end).partition(':')[0]} {half} {end:%Z},{mw},1,2"


def eia_workbook():
    yield "BA,UTC time,Local date,Hour,Local time,Time zone,Generation only?,DF,D,NG,Adjusted D"
    for day, rows in days():
        for number, (_, end, mw) in enumerate(rows, 1):
            when = f"{utc(end):%Y-%m-%d %H:%M:%S},{day},{number},{end:%Y-%m-%d %H:%M:%S}"
            yield f"ERCO,{when},Central,N,7,{mw},9,{mw + 1}"


def eia_api():
    yield "period,respondent,respondent-name,type,type-name,value,value-units"
    for _, end, mw in reversed(list(hours())):
        for kind, value in (("DF,Day-ahead demand forecast", 5), ("D,Demand", mw), ("TI,Net", -4)):
            yield f'{utc(end):%Y-%m-%dT%H},ERCO,"Texas, Inc.",{kind},{value},megawatthours'


def eia_cleaned():
    yield "date_time,demand (MW),forecast demand (MW)"
    yield from (f"{utc(end):%Y-%m-%d %H:%M:%S},{mw},5" for _, end, mw in hours())


def entsoe_old():
    yield (
        '"Time (CET/CEST)","Day-ahead Total Load Forecast [MW] - BZN|DE-LU",'
        '"Actual Total Load [MW] - BZN|DE-LU"'
    )
    for start, _, mw in hours(BERLIN):
        wall = start.replace(tzinfo=None)
        if wall == datetime(2023, 3, 26, 3):
            yield '"26.03.2023 02:00 - 26.03.2023 03:00","",""'
        yield f'"{wall:%d.%m.%Y %H:%M} - {wall + HOUR:%d.%m.%Y %H:%M}","n/e","{mw}"'
    yield '"01.01.2024 00:00 - 01.01.2024 01:00","900","-"'


def entsoe_by_day():
    yield "Total Load - Day Ahead / Actual"
    for day, rows in days(BERLIN):
        yield from (
            f"{day:%d.%m.%Y}",
            "Time (CET/CEST),Forecast Load,Actual Total Load",
            ",[MW],[MW]",
        )
        yield from (f"{start:%H:%M} - {end:%H:%M},5,{mw}" for start, end, mw in rows)


def entsoe_new():
    """The step changes from an hour to a quarter in the autumn."""
    yield '"MTU (CET/CEST)","Area","Actual Total Load (MW)","Day-ahead Total Load Forecast (MW)"'
    hourly = [row for row in hours(BERLIN) if row[0].month < 10]
    for *ends, mw in hourly + [row for row in hours(BERLIN, parts=4) if row[0].month >= 10]:
        near = f"{ends[0]:%m-%d}" in ("03-26", "10-29") and 1 <= ends[0].hour <= 3
        span = " - ".join(f"{end:%d/%m/%Y %H:%M:%S}{f' ({end:%Z})' * near}" for end in ends)
        yield f'"{span}","BZN|DE-LU","{mw}.00","-"'


def green_button():
    yield from ("Name,A CUSTOMER", 'Address,"1 A ST, A TOWN"', "Account Number,1234", "")
    yield "TYPE,DATE,START TIME,END TIME,USAGE,UNITS,COST,NOTES"
    for start, _, kwh in hours(parts=2):
        times = f"{start:%Y-%m-%d,%H:%M,%H}:{start.minute + 29}"
        yield f"Electric usage,{times},{kwh / 2},kWh,$0.15,"


def green_button_by_duration():
    yield from ("Reading Start,1/1/2023 00:00", "Total Usage,817.415", "UOM,kWh")
    yield "Meter Number,Date,Start Time,Duration,Consumption,Generation,Net"
    for start, _, kwh in hours():
        yield f'"0123","{start:%m/%d/%Y}","{start:%I:%M %p}","60","{kwh}","5","{kwh - 5}"'


def green_button_by_section():
    yield from ("Energy Usage Information", '"For location: 1 A ST"', "")
    for day, rows in days():
        yield f'"Data for period starting: {day} 00:00:00  for 24 hours"'
        for kind, times in (("Delivered", 1), ("Received", 0.5)):
            yield f"Energy  {kind} time period,Usage(Real energy in kilowatt-hours),Reading quality"
            for start, end, kwh in rows:
                yield f'"{start:%Y-%m-%d %H:%M:%S} to {end:%Y-%m-%d %H:%M:%S}","{kwh * times}",""'
            yield ""


def ninja(kind="Solar PV"):
    yield f"# Renewables.ninja {kind} (Point API) - 41.9, -87.6 - Version: 1.3"
    yield "# Units: time in UTC, local_time in America/Chicago, electricity in kW"
    yield '# {"units": {"time": "UTC"}, "params": {"lat": "41.9", "capacity": "200", "raw": true}}'
    yield "time,local_time,electricity,temperature"
    for start, _, share in hours(UTC, SUN[-6:] + SUN[:-6]):
        yield f"{start:%Y-%m-%d %H:%M},{start.astimezone(CHICAGO):%Y-%m-%d %H:%M},{share * 200},-3"


def pvwatts():
    yield '"PVWatts: Hourly PV Performance Data"'
    yield from (f'"Setting {at}:","{at}"' for at in range(60))
    yield from ('"DC System Size (kW):","4"', "")
    yield '"Month","Day","Hour","Wind Speed (m/s)","DC Array Output (W)","AC System Output (W)"'
    for start, _, share in hours(UTC, SUN):
        yield f'"{start.month}","{start.day}","{start.hour}","3","{share * 4400}","{share * 4000}"'
    yield '"Totals","","","26280","7227000","6570000"'


def stamped(form, header="time,load_mw", zone=CHICAGO, values=YEAR):
    return [header, *(f"{start:{form}},{mw}" for start, _, mw in hours(zone, values))]


def said(read, warnings=None):
    return " ".join(text for text, warns in read.notes if warnings in (None, warns))
