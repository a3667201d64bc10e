"""A small library with every kind of file and of embedded metadata, to be shown to a host with and without our tags."""

import shutil

from tests.hosts.harness import require
from tests.photos.pictures import EXTENSIONS, dng, exiftool, save, scene
from tests.videos import make_video
from tests.xmp.samples import array, faces, packet, photo, refusals, seen

EXIF = [
    *("-EXIF:Make=Acme", "-EXIF:Model=One", "-EXIF:DateTimeOriginal=2022:06:11 13:05:01", "-EXIF:Orientation#=6"),
    *("-EXIF:OffsetTimeOriginal=+02:00", "-GPSLatitude=43.3", "-GPSLatitudeRef=N", "-GPSLongitude=11.3"),
    "-GPSLongitudeRef=E",
]
EXIF_TEXTS = ["-EXIF:Artist=Zoe", "-EXIF:Copyright=Zoe 2022", "-EXIF:ImageDescription=Boat", "-EXIF:Rating=2"]
XMP = [
    *(
        "-XMP:HierarchicalSubject=People|Anna",
        "-XMP:HierarchicalSubject=Cake",
        "-XMP:Subject=Anna",
        "-XMP:Subject=Cake",
    ),
    *("-XMP:Rating=4", "-XMP:Label=Red", "-XMP:Description=Grüße & cake", "-XMP:Title=Toast", "-XMP:Creator=Zoë"),
    *("-XMP:Rights=Mine", "-XMP:City=Siena", "-XMP:CreateDate=2022:06:11 13:05:01"),
    "-XMP:RegionInfo={RegionList=[{Name=Anna,Type=Face,Area={X=0.5,Y=0.5,W=0.25,H=0.25,Unit=normalized}}]}",
]
IPTC = [
    f"-IPTC:{assignment}"
    for assignment in (
        *("Keywords=Frost", "Keywords=Yard", "Caption-Abstract=Harbour", "ObjectName=Quay", "By-line=Ida"),
        *("CopyrightNotice=Ida 2022", "Headline=Ice", "Writer-Editor=Ida", "By-lineTitle=Staff", "Credit=Post"),
        *("Source=Agency", "Urgency=2", "SpecialInstructions=Crop", "OriginalTransmissionReference=J1", "Category=WEA"),
        *("SupplementalCategories=Snow", "City=Oslo", "Province-State=Viken", "Country-PrimaryLocationName=Norway"),
        *("Country-PrimaryLocationCode=NOR", "Sub-location=Pier"),
    )
]
LATER_EDIT = [
    "-XMP:Rating=1",
    "-XMP:Description=Later",
    "-XMP:Title=",
    "-XMP:HierarchicalSubject=Later",
    "-XMP:Subject=Later",
]
DERIVED = '<xmpMM:DerivedFrom rdf:parseType="Resource"><stRef:documentID>a</stRef:documentID></xmpMM:DerivedFrom>'
DESCRIBED_VIDEOS, FILMED_VIDEOS = {"clip.mp4", "clip.mov"}, {"filmed.mp4", "filmed.mov", "filmed.mts"}
VIDEOS = DESCRIBED_VIDEOS | FILMED_VIDEOS


def fill_twice(untouched, tagged):
    """Give two hosts the same files, and tag the second's: once before an edit inside a photo, and once after.

    Returns the files' names, and those of them that got no sidecar.
    """
    require("exiftool", "ffmpeg")
    folder = tagged.pictures
    _fill(folder)
    with tagged.as_ours():
        refusals(folder)
        exiftool(folder / "edited.jpg", *LATER_EDIT)
        assert [path.name for path in _media(folder) if seen(path).outdated] == ["edited.jpg"]
        withheld = set(refusals(folder))
    for path in _media(folder):
        shutil.copy2(path, untouched.pictures)
    (untouched.pictures / "theirs.jpg.xmp").write_bytes(THEIRS)
    return [path.name for path in _media(folder)], withheld


THEIRS = packet(
    array("lr:hierarchicalSubject", "People|Secret"), array("dc:subject", "Secret"), attributes='xmp:Rating="5"'
)


def _media(folder):
    return sorted(path for path in folder.iterdir() if path.suffix != ".xmp")


def _fill(folder):
    seeds = iter(range(100))

    def pictures(stem, extensions, assignments):
        paths = [folder / f"{stem} {extension}.{extension}" for extension in extensions]
        for path in paths:
            picture = scene(seed=next(seeds))
            if path.suffix == ".dng":
                path.write_bytes(dng(picture))
            else:
                save(path, picture, **{"use_container": True} if path.suffix == ".jxl" else {})
        exiftool(paths[0], *assignments, *paths[1:])

    pictures("xmp", [*EXTENSIONS, "dng"], EXIF + XMP)
    pictures("exif", [*EXTENSIONS, "dng"], EXIF + EXIF_TEXTS)
    pictures("iptc", ["jpg", "tif", "png", "dng"], EXIF + IPTC)
    pictures(
        "no exif",
        ["jpg", "png"],
        ["-XMP:DateTimeOriginal=2021:05:04 03:02:01", "-XMP:GPSLatitude=1.5", "-XMP:GPSLongitude=2.5"],
    )
    pictures("stars beside xmp", ["jpg"], [*EXIF, "-EXIF:Rating=3", "-XMP:Title=Toast"])
    pictures(
        "windows",
        ["jpg"],
        [*EXIF, "-XPTitle=Toast", "-XPComment=Cheers", "-XPAuthor=Zoe", "-EXIF:Rating=4", "-EXIF:RatingPercent=75"],
    )
    exiftool(photo(folder / "edited.jpg"), *EXIF, *XMP)
    taken = "2022:06:11 13:05:01"
    for name, xmp in {
        "plain.jpg": b"",
        "plain_001.jpg": b"",
        "theirs.jpg": b"",
        "nine faces.jpg": packet(faces(9)),
        "ten faces.jpg": packet(faces(10), array("lr:hierarchicalSubject", "People|Anna"), array("dc:subject", "Anna")),
        "derived.jpg": packet(DERIVED, array("dc:subject", *"abcdefghijkl")),
    }.items():
        photo(folder / name, xmp, taken=taken)
    (folder / "theirs.jpg.xmp").write_bytes(THEIRS)
    for name in FILMED_VIDEOS:
        # With a sidecar, digiKam rounds other positions by a millimetre.
        make_video(folder / name, "make=Acme", "model=Phone", "location=+43.2500+011.5000/")
    exiftool(folder / "filmed.mov", "-Rotation=90")
    for name in DESCRIBED_VIDEOS:
        make_video(folder / name, "comment=Clip")
        exiftool(folder / name, "-XMP:Subject=Clip", "-XMP:Rating=3")
