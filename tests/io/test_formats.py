"""Files of each format, as their software writes them."""

import json
import struct
import zlib

import imagecodecs
import numpy as np
import oiffile
import pytest
import tifffile
from PIL import Image as Picture

from image_files import write_lif, write_ome_set
from mitoj.errors import MitoJError
from mitoj.io.planes import planes
from mitoj.io.read import open_images
from mitoj.settings import Settings

STACK = np.random.default_rng(0).integers(0, 4000, (2, 3, 2, 20, 30), np.uint16)  # TZCYX
PLANE = STACK[0, 0, 0]
GREY = (PLANE // 16).astype(np.uint8)


def read(path, **options):
    settings = Settings(**options)
    return [plane for image in open_images(path, settings) for plane in planes(image, settings)]


def assert_is_stack(found):
    assert [(plane.frame, plane.slice) for plane in found] == [
        (t, z) for t in (1, 2) for z in (1, 2, 3)
    ]
    for plane in found:
        assert np.array_equal(plane.pixels, STACK[plane.frame - 1, plane.slice - 1, 1])
        assert np.array_equal(plane.others[1], STACK[plane.frame - 1, plane.slice - 1, 0])


@pytest.mark.parametrize(
    "how", [{}, {"truncate": True}, {"compression": "zlib"}, {"byteorder": ">"}]
)
def test_an_imagej_hyperstack(tmp_path, how):
    metadata = {"axes": "TZCYX", "unit": "nm", "spacing": 250, "finterval": 2, "tunit": "min"}
    metadata["Labels"] = ["DAPI", "TMRM\nmore"] * 6
    path = tmp_path / "a.tif"
    tifffile.imwrite(
        path, STACK, imagej=True, resolution=(1 / 80, 1 / 90), metadata=metadata, **how
    )
    found = read(path, channel="tmrm", z="slices")
    assert_is_stack(found)
    assert (found[-1].spacing, found[-1].image.z_step, found[-1].time) == ((0.09, 0.08), 0.25, 120)


@pytest.mark.parametrize("how", [{"bigtiff": True}, {"compression": "lzw", "tile": (16, 16)}])
def test_an_ome_tiff_in_another_order(tmp_path, how):
    metadata = {"axes": "CTZYX", "Channel": {"Name": ["DAPI", "488"]}, "TimeIncrement": 1.5}
    metadata |= {"PhysicalSizeX": 80, "PhysicalSizeXUnit": "nm", "PhysicalSizeZ": 0.3}
    path = tmp_path / "a.ome.tif"
    pixels = STACK.transpose(2, 0, 1, 3, 4)
    tifffile.imwrite(path, pixels, photometric="minisblack", metadata=metadata, **how)
    found = read(path, channel="488", z="slices")
    assert_is_stack(found)
    assert (found[-1].spacing, found[-1].image.z_step, found[-1].time) == ((0.08, 0.08), 0.3, 1.5)


def test_series_have_their_own_names_and_scales_and_can_be_chosen(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.ome.tif") as file:
        for n in (1, 2, 3):
            file.write(PLANE + n, metadata={"Name": f"well {n}", "PhysicalSizeX": n / 10})
    found = read(tmp_path / "a.ome.tif", series="2-3")
    assert [(p.image.series, p.image.series_name, p.spacing[0]) for p in found] == [
        (2, "well 2", 0.2),
        (3, "well 3", 0.3),
    ]
    assert np.array_equal(found[1].pixels, PLANE + 3)
    with pytest.raises(MitoJError, match="has only 3"):
        read(tmp_path / "a.ome.tif", series="4")


def test_a_set_of_files_is_read_once_from_its_first(tmp_path):
    first, second = write_ome_set(tmp_path, STACK[0, 0])
    (plane,) = read(first, channel=2)
    assert np.array_equal(plane.pixels, STACK[0, 0, 1])
    with pytest.raises(MitoJError, match=f"later part of '{first.name}'"):
        read(second)
    second.unlink()
    with pytest.raises(MitoJError, match="missing"):
        read(first, channel=2)


@pytest.mark.parametrize("metadata", [None, {}])
def test_pages_of_unknown_meaning_are_never_guessed_at(tmp_path, metadata):
    pages = STACK.reshape(-1, 20, 30)
    tifffile.imwrite(tmp_path / "a.tif", pages, metadata=metadata)
    with pytest.raises(MitoJError, match=r"12 pages are depth or time.*z=max.*axes=TYX"):
        read(tmp_path / "a.tif")
    assert np.array_equal(read(tmp_path / "a.tif", z="max")[0].pixels, pages.max(axis=0))
    assert [plane.frame for plane in read(tmp_path / "a.tif", axes="tyx")] == list(range(1, 13))


def test_several_unknown_dimensions_are_named_in_order(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", STACK, photometric="minisblack")
    assert_is_stack(read(tmp_path / "a.tif", axes="TZCYX", channel=2, z="slices"))
    with pytest.raises(MitoJError, match="axes"):
        read(tmp_path / "a.tif", z="max")


def test_a_film_that_imagej_saved_as_slices_is_not_projected(tmp_path):
    description = "ImageJ=1.53t\nimages=5\nslices=5\nfinterval=2\n"
    tifffile.imwrite(tmp_path / "a.tif", [PLANE] * 5, description=description, metadata=None)
    with pytest.raises(MitoJError, match="depth or time"):
        read(tmp_path / "a.tif")


@pytest.mark.parametrize(
    ("resolution", "unit", "expected"),
    [(72, "INCH", None), (300, "INCH", None), (155, "CENTIMETER", None), (1e5, "CENTIMETER", 0.1)],
)
def test_a_print_resolution_is_no_calibration(tmp_path, resolution, unit, expected):
    tifffile.imwrite(tmp_path / "a.tif", PLANE, resolution=(resolution,) * 2, resolutionunit=unit)
    assert read(tmp_path / "a.tif")[0].spacing == (expected and (expected, expected))


def test_pictures_of_one_stain_give_its_grey_levels(tmp_path):
    opaque, black = np.full_like(GREY, 255), np.zeros_like(GREY)
    indexed = Picture.fromarray(GREY)
    indexed.putpalette([level for v in range(256) for level in (0, v, v // 2)])
    indexed.save(tmp_path / "lookup table.png")
    order = np.random.default_rng(0).permutation(256).astype(np.uint8)
    shuffled = Picture.fromarray(np.argsort(order).astype(np.uint8)[GREY])
    shuffled.putpalette(order.repeat(3).tobytes())
    shuffled.save(tmp_path / "shuffled palette.png")
    for name, layers in {
        "grey.png": [GREY],
        "png named.tif": [GREY],
        "alpha.png": [GREY, opaque],
        "rgba.png": [GREY, GREY, GREY, opaque],
        "green.png": [black, GREY, black],
    }.items():
        Picture.fromarray(np.dstack(layers).squeeze()).save(tmp_path / name, "PNG")
    tifffile.imwrite(tmp_path / "magenta.tif", np.dstack([GREY, black, GREY, opaque]))
    Picture.fromarray(np.dstack([GREY, opaque])).save(tmp_path / "alpha.tif")
    for path in tmp_path.iterdir():
        (plane,) = read(path)
        assert np.array_equal(plane.pixels, GREY), path.name
        assert not plane.others


@pytest.mark.parametrize("layers", [1, 2, 3])
def test_a_png_keeps_its_sixteen_bits(tmp_path, layers):
    pixels = np.dstack([PLANE, np.full_like(PLANE, 65535)] if layers == 2 else [PLANE] * layers)
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(pixels.squeeze()))
    assert np.array_equal(read(tmp_path / "a.png")[0].pixels, PLANE)


def test_a_mask_with_an_inverting_lookup_table_keeps_its_values(tmp_path):
    mask = (GREY > 200) * np.uint8(255)
    tifffile.imwrite(tmp_path / "a.tif", mask, photometric="miniswhite")
    picture = Picture.fromarray(mask)
    picture.putpalette(np.arange(255, -1, -1, dtype=np.uint8).repeat(3).tobytes())
    picture.save(tmp_path / "a.png")
    for name in ("a.tif", "a.png"):
        assert np.array_equal(read(tmp_path / name, method="mask")[0].pixels, mask)


def write_micromanager(path, position):
    """One position of two, in Micro-Manager's own layout, with its index of planes."""
    summary = {"MicroManagerVersion": "2.0.1", "Prefix": "run", "ChNames": ["DAPI", "TMRM"]}
    summary |= {"Frames": 2, "Slices": 3, "Channels": 2, "Positions": 2, "z-step_um": -0.4}
    text, own = json.dumps(summary | {"Interval_ms": 500}).encode(), b'{"PixelSizeUm": 0.11}\0'
    content, index = bytearray(40) + text, b""
    for t, z, c in np.ndindex(2, 3, 2):
        pixels, at = (STACK[t, z, c] * np.uint16(position)).tobytes(), len(content)
        index += struct.pack("<5I", c, z, t, position, at)
        after = at + 162 + len(pixels)
        tags = {254: 0, 256: 30, 257: 20, 258: 16, 259: 1, 262: 1, 273: at + 162, 274: 1, 277: 1}
        tags |= {278: 20, 279: len(pixels), 296: 3}
        content += b"\x0d\0" + b"".join(struct.pack("<HHII", k, 4, 1, v) for k, v in tags.items())
        following = 0 if (t, z, c) == (1, 2, 1) else after + len(own)
        content += struct.pack("<HHIII", 51123, 2, len(own), after, following) + pixels + own
    offsets = (40 + len(text), 54773648, len(content), 483765892, 0, 99384722, 0)
    content[:40] = struct.pack("<4s9I", b"II*\0", *offsets, 2355492, len(text))
    path.write_bytes(content + struct.pack("<II", 3453623, 12) + index)


def test_micromanager_s_positions_are_series(tmp_path):
    for position in (0, 1):
        write_micromanager(tmp_path / f"run_MMStack_Pos{position}.ome.tif", position)
    found = read(tmp_path / "run_MMStack_Pos0.ome.tif", channel="TMRM", z="slices", series="2")
    assert_is_stack(found)
    assert (found[-1].spacing, found[-1].image.z_step, found[-1].time) == ((0.11, 0.11), 0.4, 0.5)
    with pytest.raises(MitoJError, match="later part"):
        read(tmp_path / "run_MMStack_Pos1.ome.tif")


def write_czi(path, blocks, compression):
    """`blocks` gives each (Y, X) plane by its place, such as (("S", 0), ("C", 1))."""

    def segment(name, body):
        return struct.pack("<16sqq", name, len(body), len(body)) + body

    def compressed(plane):
        if compression == 6:
            return b"\x03\x01\x01" + imagecodecs.zstd_encode(
                plane.view("u1").reshape(-1, 2).T.tobytes()
            )
        encode = {0: bytes, 2: imagecodecs.lzw_encode, 5: imagecodecs.zstd_encode}[compression]
        return encode(plane.tobytes())

    content, entries = bytearray(544), b""
    for place, plane in blocks.items():
        axes = [("X", 0, plane.shape[1]), ("Y", 0, plane.shape[0])] + [(*at, 1) for at in place]
        entry = struct.pack("<2siqii6xi", b"DV", 1, len(content), 0, compression, len(axes))
        entry += b"".join(struct.pack("<4siifi", a.encode(), at, n, 0, n) for a, at, n in axes)
        data = compressed(plane)
        content += segment(
            b"ZISRAWSUBBLOCK", struct.pack("<iiq", 0, 0, len(data)) + entry.ljust(240, b"\0") + data
        )
        entries += entry
    directory = len(content)
    content += segment(b"ZISRAWDIRECTORY", struct.pack("<i124x", len(blocks)) + entries)
    xml = b"<ImageDocument><Metadata><Scaling><Items><Distance Id='X'><Value>7e-8</Value>"
    xml += b"</Distance></Items></Scaling></Metadata></ImageDocument>"
    header = struct.pack("<ii40xiqqiq", 1, 0, 0, directory, len(content), 0, 0)
    content += segment(b"ZISRAWMETADATA", struct.pack("<ii248x", len(xml), 0) + xml)
    content[:544] = segment(b"ZISRAWFILE", header.ljust(512, b"\0"))
    path.write_bytes(content)


@pytest.mark.parametrize("compression", [0, 2, 5, 6])
def test_a_czi_with_tiles_in_each_compression(tmp_path, compression):
    blocks = {
        (("T", t), ("Z", z), ("C", c), ("M", tile)): STACK[t, z, c] * np.uint16(tile)
        for tile in (1, 0)
        for t, z, c in np.ndindex(2, 3, 2)
    }
    write_czi(tmp_path / "a.czi", blocks, compression)
    found = read(tmp_path / "a.czi", channel=2, z="slices", series="2")
    assert_is_stack(found)
    assert (found[0].image.series_name, found[0].spacing) == ("tile 2", (0.07, 0.07))


@pytest.mark.parametrize(
    "write",
    [
        lambda path: tifffile.imwrite(path, STACK, imagej=True),
        lambda path: tifffile.imwrite(path, STACK, imagej=True, compression="zlib"),
        lambda path: tifffile.imwrite(path, STACK, ome=True, photometric="minisblack"),
        lambda path: tifffile.imwrite(path, STACK.reshape(-1, 20, 30), metadata=None),
        lambda path: tifffile.imwrite(path, STACK.reshape(-1, 20, 30), compression="lzw"),
        lambda path: tifffile.imwrite(path, PLANE),
        lambda path: Picture.fromarray(PLANE).save(path, "PNG"),
        lambda path: Picture.fromarray(GREY.repeat(4, 0)).save(path, "JPEG"),
        lambda path: write_czi(path, {(("C", 0),): PLANE}, 0),
    ],
)
def test_a_truncated_file_is_named_and_never_read_in_part(tmp_path, write, capfd):
    write(path := tmp_path / "cut.tif")
    content = path.read_bytes()
    for share in np.linspace(0, 0.95, 20):
        path.write_bytes(content[: int(share * len(content))])
        with pytest.raises(MitoJError, match=r"^'cut.tif' is (empty|truncated)"):
            read(path, channel=1, z="slices")
    assert capfd.readouterr().err == ""


def test_a_chain_of_pages_that_turns_back_is_never_read_in_part(tmp_path):
    tifffile.imwrite(path := tmp_path / "loop.tif", np.stack([PLANE] * 6), metadata=None)
    with tifffile.TiffFile(path) as tiff:
        first, third = tiff.pages[0], tiff.pages[2]
        link = third.offset + 2 + 12 * len(third.tags)
    content = bytearray(path.read_bytes())
    struct.pack_into("<I", content, link, first.offset)
    path.write_bytes(content)
    with pytest.raises(MitoJError, match=r"^'loop.tif' is truncated"):
        read(path, z="slices")


def test_what_is_no_image_is_named(tmp_path):
    (tmp_path / "notes.tif").write_text("not an image")
    with pytest.raises(MitoJError, match=r"'notes.tif' is not a TIFF, CZI"):
        read(tmp_path / "notes.tif")
    with pytest.raises(MitoJError, match=r"absent.tif' cannot be opened"):
        read(tmp_path / "absent.tif")


def test_an_image_past_the_limit_is_refused_from_its_header(tmp_path):
    """The files have no pixels, so an attempt to read any would give another message."""
    header = b"IHDR" + struct.pack(">IIBBBBB", 100_000, 90_000, 8, 0, 0, 0, 0)
    chunks = struct.pack(">I17sII4s", 13, header, zlib.crc32(header), 0, b"IDAT")
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)
    tifffile.imwrite(tmp_path / "a.tif", PLANE.astype(np.uint8), metadata=None, compression="zlib")
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+") as file:
        for tag, value in {
            "ImageWidth": 100_000,
            "ImageLength": 90_000,
            "RowsPerStrip": 90_000,
        }.items():
            file.pages.first.tags[tag].overwrite(value)
    for name in ("a.png", "a.tif"):
        with pytest.raises(MitoJError, match="100000 × 90000 pixels, over the limit"):
            read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "series", "count", "pixel_size", "channel"),
    [
        ("leica_lambda.lif", 3, 4, 0.1048, 2),
        ("leica_tiles.lif", 4, 8, 3.968, "red"),
        ("micromanager_real.ome.tif", 1, 1, None, "488 TIRF left"),
        ("nikon_cluster.nd2", 1, 3, 0.1678, "5-FAM/pH 9.0"),
        ("olympus_mitoEGFP.oib", 1, 1, 0.177, "Alexa Fluor 546"),
        ("ome_synthetic_czyx.ome.tif", 1, 1, None, 3),
        ("png_named_as.tif", 1, 1, None, None),
        ("pseudocolour_rgb.tif", 1, 1, None, None),
        ("zeiss_3ch.lsm", 1, 1, 0.4151, "Ch2-T3"),
        ("zeiss_multiscene_z.czi", 2, 2, 0.1956, None),
    ],
)
def test_real_files(shared_data, tmp_path, name, series, count, pixel_size, channel):
    path = shared_data / "formats" / "images" / name
    found = read(path, channel=channel)
    assert (found[-1].image.series, len(found)) == (series, count)
    assert found[0].spacing == (pixel_size and pytest.approx((pixel_size,) * 2, rel=1e-3))
    (tmp_path / name).write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(MitoJError, match="truncated"):
        read(tmp_path / name, channel=channel)


def test_a_lif_s_series_stay_apart_though_their_names_are_equal(tmp_path):
    write_lif(tmp_path / "a.lif", [("cell", GREY), ("cell", GREY[::-1]), ("other", GREY.T)])
    found = read(tmp_path / "a.lif")
    assert [plane.image.series_name for plane in found] == ["cell", "cell", "other"]
    assert [plane.pixels.tolist() for plane in found] == [
        pixels.tolist() for pixels in (GREY, GREY[::-1], GREY.T)
    ]
    assert found[0].spacing == pytest.approx((0.1, 0.1))


def test_real_planes_are_those_of_the_whole_array(shared_data):
    import czifile
    import liffile
    import nd2

    folder = shared_data / "formats" / "images"
    whole = nd2.imread(folder / "nikon_cluster.nd2")
    found = read(folder / "nikon_cluster.nd2", channel=2, frames="3")[0]
    assert np.array_equal(found.pixels, whole[2, :, 1].max(axis=0))
    assert (found.time, found.image.z_step) == (pytest.approx(21.3, abs=0.01), 0.5)
    whole = liffile.imread(folder / "leica_tiles.lif")
    found = read(folder / "leica_tiles.lif", channel=2, series="3", frames="2", z="slices")[1]
    assert np.array_equal(found.pixels, whole[1, 2, 1, 1])
    whole = czifile.imread(str(folder / "zeiss_multiscene_z.czi")).squeeze()
    found = read(folder / "zeiss_multiscene_z.czi", series="2", z="3d")[0]
    assert np.array_equal(found.pixels, whole[1])


def test_an_oif_is_read_like_its_oib(shared_data, tmp_path):
    oib = shared_data / "formats" / "images" / "olympus_mitoEGFP.oib"
    oiffile.oib2oif(oib, tmp_path, verbose=0)
    planes_folder = next(tmp_path.glob("*.oif.files"))
    for number in range(1, 5):
        tifffile.imwrite(planes_folder / f"s_C00{number}-R001.tif", PLANE)
    (found,) = read(next(tmp_path.glob("*.oif")), channel=1)
    assert np.array_equal(found.pixels, oiffile.imread(oib)[0])
    assert found.spacing == (0.177, 0.177)


def test_a_file_without_an_xy_image_is_refused_by_name(shared_data):
    with pytest.raises(MitoJError, match=r"'leica_xz.lif' holds no XY image"):
        read(shared_data / "formats" / "images" / "leica_xz.lif", channel=1)


@pytest.mark.parametrize("name", ["a.tif", "a.png"])
def test_indexed_colour_is_read_by_its_colours(tmp_path, name):
    grey = GREY // 2
    indexed = Picture.fromarray(127 - grey)
    indexed.putpalette(np.arange(127, -129, -1).clip(0).astype(np.uint8).repeat(3).tobytes())
    indexed.save(tmp_path / name)
    assert np.array_equal(read(tmp_path / name)[0].pixels, grey)


def test_cmyk_is_refused(tmp_path):
    Picture.fromarray(GREY).convert("CMYK").save(tmp_path / "a.tif")
    with pytest.raises(MitoJError, match="CMYK"):
        read(tmp_path / "a.tif", channel=1)


def test_pages_that_a_script_appended_are_one_stack(tmp_path):
    for page in (GREY, GREY[::-1]):
        tifffile.imwrite(tmp_path / "a.tif", page, append=True)
    with pytest.raises(MitoJError, match="depth or time"):
        read(tmp_path / "a.tif")
    (plane,) = read(tmp_path / "a.tif", z="max")
    assert np.array_equal(plane.pixels, np.maximum(GREY, GREY[::-1]))


def test_three_planes_that_a_script_stored_as_colours_are_no_picture(tmp_path):
    three = np.stack([GREY, GREY // 2, GREY // 3])
    tifffile.imwrite(tmp_path / "a.tif", three, photometric="rgb", planarconfig="separate")
    with pytest.raises(MitoJError, match="several channels"):
        read(tmp_path / "a.tif")
    assert len(read(tmp_path / "a.tif", axes="TYX")) == 3
