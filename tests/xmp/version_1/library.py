"""The photos and the user's own sidecars on which release 0.1.0 wrote the sidecars in this folder."""

from tests.photos.pictures import mp4
from tests.xmp.samples import array, faces, packet, photo

XMP = packet(
    array("dc:subject", "Secret"),
    array("lr:hierarchicalSubject", "People|Secret"),
    array("dc:description", "Cake", kind="Alt"),
    attributes='xmp:Rating="4" xmp:CreateDate="2022-06-11T13:05:01"',
)
THEIRS = {
    "theirs.jpg.xmp": packet(array("lr:hierarchicalSubject", "People|Secret", "Family|Wedding")),
    "odd.jpg.xmp": packet("<dc:subject>Secret</dc:subject>", array("digiKam:TagsList", "Secret", kind="Bag")),
}


def fill(folder):
    for name in ("plain.jpg", "plain_001.jpg", "theirs.jpg", "odd.jpg"):
        photo(folder / name)
    photo(folder / "rich.jpg", XMP, iptc=[(115, b"Agency")], taken="2022:06:11 13:05:01")
    photo(folder / "dated.jpg", packet(attributes='exif:DateTimeOriginal="2020-05-04T03:02:01"'))
    photo(folder / "faces.jpg", packet(faces(10)))
    (folder / "clip.mp4").write_bytes(mp4(None))
    for name, data in THEIRS.items():
        (folder / name).write_bytes(data)
