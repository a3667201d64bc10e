"""The library and the queries of search.py. The photos are real; every folder name, date and place is invented.

The queries are model-written, and were fixed before the search was. Every third one was set aside from tuning.
"""

FACTS = """
m01 | 2022-06-11 | 43.32 11.33 | Camera | italy
m04 | 2019-09-07 | 48.14 11.58 | Camera
m29 | 2021-05-22 | 48.86 2.35 | Hochzeit Anna und Ben
a21 | 2023-08-19 | 38.72 -9.14 | Camera
a30 | 2022-06-13 | 43.46 11.88 | Camera | italy
a04 | 2022-06-15 | 43.87 10.25 | Camera | italy
a20 | 2018-07-03 | 37.80 -122.42 | Camera | america
m44 | 2018-07-08 | 36.06 -112.11 | Camera | america
m32 | 2016-05-02 | | USA
n05 | 2021-12-24 | 48.14 11.58 | Camera
n22 | 2020-12-25 | 48.14 11.58 | Camera
n47 | 2022-12-24 | 53.55 9.99 | Camera
n55 | 2020-03-14 | 48.14 11.58 | Léa's birthday
n56 | 2021-10-02 | 48.14 11.58 | Tom turns five
n66 | 2020-04-01 | | Leather
n02 | 2019-04-21 | 48.14 11.58 | Camera
n03 | 2022-04-17 | 48.14 11.58 | Camera
a01 | 2019-02-10 | 47.45 12.39 | Camera
a10 | 2023-01-20 | 45.92 6.87 | Camera
a07 | 2017-08-12 | 46.62 8.04 | Camera
a03 | 2021-07-18 | 52.51 13.34 | Camera
n73 | 2018-05-05 | 48.14 11.58 | Camera
a05 | 2015-11-20 | 52.37 4.90 | Camera
a23 | 2016-03-05 | 48.14 11.58 | The Rusty Nails
a11 | 2014-09-15 | 50.06 19.94 | PyCon
a26 | 2017-10-09 | 35.68 139.76 | 東京出張
n07 | 2018-06-30 | 55.95 -3.19 | Camera
n72 | 2023-07-01 | 48.14 11.58 | Zoë
n21 | 2019-10-31 | 48.14 11.58 | Camera
n04 | 2022-10-31 | 48.14 11.58 | Camera
a09 | 2013-01-12 | -27.60 -48.55 | Camera
a28 | 2013-01-20 | -20.39 -43.51 | Camera
a12 | 2020-01-15 | -1.29 36.82 | Camera
n99 | 2021-09-04 | 59.33 18.07 | Camera
n39 | 2017-12-31 | 48.14 11.58 | Silvester bei Jörg
n25 | 2020-08-09 | 48.14 11.58 | Дача
a19 | 2021-02-06 | 48.14 11.58 | Red House
"""
"""Album, date, place, folder, trip. The other albums lie in "Camera", without a place, in 2005 to 2011."""
HOME = [(48.14, 11.58)]
STRAYS = ("a08", "a14", "a24", "a25", "a31", "a36", "a47")
SURFING, BANDS = "a04 a09 a27 a34 a40", "a05 a18 a23 a29 a46"

QUERIES = {
    "wedding in Tuscany": "m01",
    "Weihnachten 2021": "n05",
    "mariage à Paris": "m29",
    "lea": "n55",
    "our USA trip": "m32 a20 m44",
    "Anna and Ben": "m29",
    "surfer": SURFING,
    "kids blowing out candles": "n01 n11 n37 n38 n48 n55 n56 m05",
    "steam locomotive": "a28",
    "Hochzeit Italien": "m01",
    "wedding 2019": "m04",
    "boda en Portugal": "a21",
    "xmas 2020": "n22",
    "christmas in Hamburg": "n47",
    "Ostern 2022": "n03",
    "skiing in France": "a10",
    "ski Österreich": "a01",
    "hike in Switzerland": "a07",
    "zoo Berlin": "a03",
    "concert Amsterdam": "a05",
    "rusty nails": "a23",
    "pycon": "a11",
    "東京": "a26",
    "日本のカンファレンス": "a26",
    "graduation Scotland": "n07",
    "zoe": "n72",
    "halloween October 2019": "n21",
    "surfer in Brazil": "a09",
    "surfing 2022": "a04",
    "elephant in Kenya": "a12",
    "museum Stockholm": "n99",
    "jorg": "n39",
    "дача": "n25",
    "свадьба 2023": "a21",
    "Tom's birthday": "n56",
    "birthday March 2020": "n55",
    "golden gate bridge": "a20",
    "rubber duck": "a19",
    "clownfish": "a36",
    "cabbage": "a08",
    "green apples": "a24",
    "cyclists": "a16 m26",
    "drummer": BANDS,
    "bar chart": "a31",
    "cannon": "a38",
    "red bridge": "a20",
    "juice carton": "a47",
    "bowl of pasta": "a25",
    "church in Brazil": "a28",
    "San Francisco": "a20",
    "février 2019": "a01",
    "Léa cake": "n55",
    "bride and groom in Lisbon": "a21",
    "圣诞节2022": "n47",
    "conference in Poland": "a11",
    "Katze": "a14",
    "pictures of the leather": "n66",
    "2018-06": "n07",
    "Urlaub Italien": "m01 a30 a04",
    "ski goggles": "a01 a10",
}
"""Each with the albums that are right in first place."""

NOTHING = (
    "xqzzy vbnm", "asdfghjkl", "qwrtp zxcv", "blorf snargle", "jjjjjj", "kdjf83 x9", "flibbertigonk", "?!?",
    "ыврпфж", "wug dax blicket", "hjkhjk", "zzzz qqq", "wedding in Japan", "Weihnachten 1999", "skiing in Kenya",
    "giant panda", "submarine", "the Taj Mahal", "chess board", "a tornado", "astronaut on the moon", "sumo wrestlers",
    "wedding in Oslo", "Wolfgang",
)  # fmt: skip
"""Nonsense, and what the library does not hold."""
