import io
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image as Picture
from PIL import ImageDraw

from image_files import field
from mitoj import models
from mitoj.errors import MitoJError
from mitoj.image import Image
from mitoj.io import units
from mitoj.io.arrays import image_from_array
from mitoj.io.axes import chosen
from mitoj.io.lookup_tables import known_tables
from mitoj.io.planes import planes
from mitoj.settings import Settings
from mitoj.simulate.field import simulate_field
from mitoj.simulate.scenes import simulate_scene

STACK = np.random.default_rng(0).integers(0, 4000, (2, 5, 3, 20, 30), np.uint16)  # TZCYX


def read(array, axes=None, known=None, **options):
    image = replace(image_from_array(array, axes), **known or {})
    return list(planes(image, Settings(axes=axes, **options)))


def eight_bits(seed=0):
    return cv2.normalize(field(seed), None, 0, 230, cv2.NORM_MINMAX, cv2.CV_8U)


def through_jpeg(pixels, quality=85):
    Picture.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=quality)
    return np.asarray(Picture.open(file))


@pytest.mark.parametrize("unit", ["um", "µm", "μm", "micron", "Microns", "\\u00B5m"])
def test_spellings_of_a_micrometre(unit):
    assert units.micrometres(0.08, unit) == units.micrometres(80, "nm") == 0.08


@pytest.mark.parametrize(
    ("value", "unit"),
    [
        (1, "pixel"),
        (1, ""),
        (1, None),
        (1 / 72, "inch"),
        (25400 / 300, "um"),
        (0, "um"),
        (np.nan, "um"),
    ],
)
def test_what_is_no_calibration(value, unit):
    assert units.micrometres(value, unit) is None


def test_ranges():
    assert chosen("frames", "4, 1-2,2", 5, "a") == [1, 2, 4]
    assert chosen("frames", "All", 2, "a") == chosen("frames", None, 2, "a") == [1, 2]
    for text in ("0", "3-2", "", "two", "1-", "6", "1-99999999999999"):
        with pytest.raises(MitoJError, match=f"frames={text} "):
            chosen("frames", text, 5, "a")


def test_other_channels_are_read_where_the_mitochondria_peak():
    _, plane = read(STACK, "TZCYX", channel=2, nuclei=3)
    stack = STACK[1]
    at_peak = np.take_along_axis(stack, stack[:, 1].argmax(axis=0)[None, None], axis=0)[0]
    assert np.array_equal(plane.pixels, stack[:, 1].max(axis=0))
    assert {n: v.tolist() for n, v in plane.others.items()} == {
        1: at_peak[0].tolist(),
        3: at_peak[2].tolist(),
    }
    assert np.array_equal(plane.nuclei, stack[:, 2].max(axis=0))
    assert (plane.frame, plane.z, plane.channel) == (2, "max", 2)
    assert "maximum projection of 5 slices" in plane.notes[0]


def test_axes_may_come_in_any_order():
    (plane,) = read(STACK.transpose(4, 2, 3, 0, 1), "XCYTZ", channel=1, frames="2")
    assert np.array_equal(plane.pixels, STACK[1, :, 0].max(axis=0))


def test_volumes_are_read_one_time_point_at_a_time():
    image, asked = image_from_array(STACK, "TZCYX"), set()
    counted = replace(image, read=lambda at: asked.add(at["T"]) or image.read(at))
    first = next(planes(counted, Settings(z="3d", channel=1, pixel_size=0.1, z_step=0.3)))
    assert asked == {0}
    assert first.spacing == (0.3, 0.1, 0.1)
    assert np.array_equal(first.pixels, STACK[0, :, 0])
    assert np.array_equal(first.others[3], STACK[0, :, 2])


@pytest.mark.parametrize(
    ("pixels", "options", "cause"),
    [
        (STACK[0, :, 0], {"pixel_size": 0.1}, "needs the z step"),
        (STACK[0, :1, 0], {"pixel_size": 0.1, "z_step": 0.2}, "single slice"),
        (STACK[0, :, 0], {"pixel_size": 0.1, "z_step": 2}, "2 µm is coarser"),
        (STACK[0, :, 0], {"z_step": 0.2}, "needs the pixel size"),
    ],
)
def test_3d_names_what_it_lacks_and_offers_a_projection(pixels, options, cause):
    with pytest.raises(MitoJError, match=f"{cause}.*z=max"):
        read(pixels, "ZYX", z="3d", **options)


def test_a_channel_is_needed_only_where_several_could_be_meant():
    channels = STACK[0, 0].copy()
    known = {"channel_names": ("DAPI", "TMRM", "")}
    with pytest.raises(MitoJError, match=r"several channels, 1 \(DAPI\), 2 \(TMRM\), 3; say"):
        read(channels, "CYX", known)
    for wrong in (0, 4, "GFP"):
        with pytest.raises(MitoJError, match=f"channel={wrong} is not a channel.*TMRM"):
            read(channels, "CYX", known, channel=wrong)
    with pytest.raises(MitoJError, match="is the mitochondrial channel"):
        read(channels, "CYX", known, channel=1, nuclei="dapi")
    channels[2] = 7
    assert read(channels, "CYX", known, nuclei="dapi")[0].channel == 2


@pytest.mark.parametrize("kind", [bool, np.float16, ">u2", ">f4", np.longdouble])
def test_any_real_type_becomes_one_that_the_stages_take(kind):
    view = STACK[0, 0, 0].astype(kind)[::-1, ::2]
    (plane,) = read(view)
    assert np.array_equal(plane.pixels, view)
    assert cv2.blur(plane.pixels, (3, 3)).shape == view.shape


def test_infinite_and_masked_pixels_are_outside_the_image():
    pixels = np.ma.masked_equal([[1.0, np.inf], [3.0, 4.0]], 3)
    assert np.isnan(read(pixels)[0].pixels).tolist() == [[False, True], [True, False]]


@pytest.mark.parametrize(
    ("array", "axes", "cause"),
    [
        (np.zeros(5), None, "not an image"),
        (np.zeros((0, 5)), None, "not an image"),
        (np.zeros((5, 5), complex), None, "not an image"),
        (STACK, None, "give axes"),
        (STACK[0, :, 0], None, "depth or time"),
        (STACK, "ZYX", "does not fit"),
        (STACK[0, 0], "ZZX", "each once"),
    ],
)
def test_arrays_that_cannot_be_used(array, axes, cause):
    with pytest.raises(MitoJError, match=cause):
        read(array, axes)


@pytest.mark.parametrize("size", [1.0, 50.0])
def test_a_stored_size_that_cannot_be_meant_is_pointed_out_and_not_used(size):
    (plane,) = read(STACK[0, 0, 0], known={"pixel_size": (size, size)})
    assert plane.spacing is None
    assert f"{size:g} µm" in plane.notes[0]


@pytest.mark.parametrize(
    ("sizes", "z", "cause"),
    [
        ({"Y": 16385, "X": 16384}, None, "16384 × 16384"),
        ({"Z": 129, "Y": 2048, "X": 2048}, "3d", "use z=max"),
        ({"C": 65, "Y": 8, "X": 8}, None, "65 channels"),
        ({"T": 10**7, "Y": 8, "X": 8}, None, "planes"),
    ],
)
def test_limits_hold_before_a_pixel_is_read(sizes, z, cause):
    image = Image("big", sizes, read=None, pixel_size=(0.1, 0.1), z_step=0.2)
    with pytest.raises(MitoJError, match=f"'big'.*{cause}"):
        next(planes(image, Settings(z=z)))


@pytest.mark.parametrize("table", ["HOT", "INFERNO", "VIRIDIS", "MAGMA"])
def test_a_lookup_table_is_one_channel(table):
    grey = eight_bits()
    (plane,) = read(cv2.applyColorMap(grey, getattr(cv2, f"COLORMAP_{table}"))[..., ::-1])
    assert np.corrcoef(plane.pixels.ravel(), grey.ravel())[0, 1] > 0.98
    assert not plane.others


def test_a_table_that_passes_through_blue_like_fire_is_one_channel():
    stops = np.array([[0, 0, 0], [120, 0, 230], [220, 30, 0], [255, 200, 0], [255, 255, 255]])
    grey = eight_bits()
    picture = np.dstack([np.interp(grey, np.linspace(0, 230, 5), colour) for colour in stops.T])
    (plane,) = read(picture.astype(np.uint8))
    assert np.corrcoef(plane.pixels.ravel(), grey.ravel())[0, 1] > 0.98


@pytest.mark.parametrize("step", [1, 16, 64])
def test_fire_gives_back_its_levels_however_few(step):
    grey = eight_bits() // step * step
    (plane,) = read(known_tables()["Fire"][grey])
    assert np.abs(plane.pixels - grey.astype(int)).max() <= 1
    assert "Fire" in plane.notes[0]


@pytest.mark.parametrize("table", ["Fire", "viridis", "jet"])
def test_a_known_table_is_undone_even_after_jpeg(table):
    (plane,) = read(through_jpeg(known_tables()[table][eight_bits()], 90))
    assert np.corrcoef(plane.pixels.ravel(), eight_bits().ravel())[0, 1] > 0.97


def test_an_inverted_picture_is_refused_but_not_one_on_a_white_page():
    with pytest.raises(MitoJError, match="dark on a bright ground"):
        read(255 - eight_bits())
    assert read(np.pad(eight_bits(), 60, constant_values=255))


def test_an_inverted_recording_is_refused_but_not_packed_mitochondria():
    rng = np.random.default_rng(0)
    y, x = np.mgrid[:200, :200]
    packed = cv2.GaussianBlur(((y % 20 > 2) & (x % 25 > 2)) * 400.0, (0, 0), 1) + 30
    assert read(rng.poisson(packed).astype(np.uint16))
    inverted = 65535 - simulate_field(0, (200, 200), 0.08).image.astype(np.uint16)
    with pytest.raises(MitoJError, match="dark on a bright ground"):
        read(inverted)
    with pytest.raises(MitoJError, match="dark on a bright ground"):
        read(np.stack([inverted] * 3), "ZYX", z="3d", pixel_size=0.1, z_step=0.2)


def test_3d_says_that_the_method_and_a_users_network_are_not_used():
    options = {"z": "3d", "pixel_size": 0.1, "z_step": 0.2}
    for given, unused in (
        ({"method": "adaptive"}, "not method=adaptive."),
        ({"model": models.SHIPPED / "network"}, "nor the model's network."),
        ({"model": models.SHIPPED / "subtypes"}, "not method=gaunet."),
    ):
        assert read(STACK[0, :, 0], "ZYX", **options, **given)[0].notes[0].endswith(unused)
    assert not read(STACK[0, :, 0], "ZYX", method="mask", **options)[0].notes


@pytest.mark.parametrize("hue", [(0, 1, 0), (1, 0, 0), (1, 0, 1), (1, 0.6, 0), (1, 1, 1)])
def test_a_jpeg_in_one_hue_is_one_channel(hue):
    grey = eight_bits()
    (plane,) = read(through_jpeg((grey[..., None] * hue).astype(np.uint8), 75))
    assert np.corrcoef(plane.pixels.ravel(), grey.ravel())[0, 1] > 0.93


def test_two_stains_in_one_picture_need_a_choice():
    grey = eight_bits()
    nucleus = cv2.blur(cv2.circle(np.zeros_like(grey), (96, 80), 15, 90, -1), (5, 5))
    for other in (eight_bits(1), nucleus, nucleus // 4):
        picture = np.dstack([grey, np.zeros_like(grey), other])
        with pytest.raises(MitoJError, match=r"1 \(red\), 2 \(green\), 3 \(blue\)"):
            read(picture)
        assert np.array_equal(read(picture, channel="red")[0].pixels, grey)


def with_bar(grey, corner=(130, 148), height=4):
    """An image with a white bar and its caption, and the pixels that they changed."""
    ink = Picture.new("L", grey.shape[::-1])
    x, y = corner
    ImageDraw.Draw(ink).rectangle((x, y, x + 49, y + height - 1), 255)
    ImageDraw.Draw(ink).text((x + 8, y - 18), "10 um", 255, font_size=14)
    share = np.asarray(ink) / 255
    return share, (grey * (1 - share) + 255 * share).astype(np.uint8)


@pytest.mark.parametrize("form", ["grey", "16-bit", "jpeg", "green", "edge", "dim"])
def test_a_scale_bar_and_its_caption_are_outside_the_image(form):
    grey = eight_bits()
    share, pixels = with_bar(grey, (5, 156) if form == "edge" else (130, 148))
    white = (255 * share).astype(np.uint8)
    pixels = {
        "16-bit": pixels * np.uint16(16),
        "jpeg": through_jpeg(pixels),
        "green": np.dstack([white, pixels, white]),
        "dim": np.where(share > 0.3, 190, grey).astype(np.uint8),
    }.get(form, pixels)
    (plane,) = read(pixels)
    outside = np.isnan(plane.pixels)
    assert outside[share > 0.4].all()
    assert outside.sum() < 1500
    assert plane.notes == ("A burnt-in scale bar and text were left out.",)


@pytest.mark.parametrize(("row", "height"), [(148, 1), (149, 1), (149, 2)])
def test_a_thin_scale_bar_with_ticks_is_outside_the_image(row, height):
    share, pixels = with_bar(eight_bits(), (130, row), height)
    ticks = np.s_[row - 4 : row + 5, [130, 179]]
    share[ticks], pixels[ticks] = 1, 255
    assert np.isnan(read(pixels)[0].pixels[share > 0.4]).all()


@pytest.mark.parametrize("form", ["line", "frame", "cleared"])
def test_a_white_border_is_outside_the_image(form):
    grey = eight_bits()
    y, x = np.indices(grey.shape)
    border = {
        "line": y < 1,
        "frame": np.pad(np.zeros(grey.shape, bool)[2:-2, 2:-2], 2, constant_values=True),
        "cleared": np.hypot(y - y.mean(), x - x.mean()) > 78,
    }[form]
    saturated = (y < 50) & (np.abs(x - 90 - y / 2) < 3)
    (plane,) = read(np.where(border | saturated, np.uint8(255), grey))
    outside = np.isnan(plane.pixels)
    assert outside[border].all()
    assert outside[~border].mean() < 0.05
    assert not outside[saturated & (y > 30)].any()
    assert plane.notes == ("A white border was left out.",)


def test_a_scale_bar_within_a_white_frame_is_outside_the_image():
    share, pixels = with_bar(eight_bits())
    (plane,) = read(np.pad(pixels, 3, constant_values=255))
    assert np.isnan(plane.pixels[3:-3, 3:-3][share > 0.4]).all()


def test_an_upright_scale_bar_is_outside_the_image():
    share, pixels = with_bar(eight_bits())
    assert np.isnan(read(pixels.T)[0].pixels[share.T > 0.4]).all()


@pytest.mark.parametrize("form", ["grey", "16-bit", "jpeg", "green", "with a bar"])
@pytest.mark.parametrize(("text", "size"), [("00:05", 18), ("10 min", 20), ("t = 3.5 s", 30)])
def test_a_time_stamp_is_outside_the_image(text, size, form):
    grey = np.pad(eight_bits(), ((50, 0), (0, 0)), constant_values=np.median(eight_bits()))
    ink = Picture.new("L", grey.shape[::-1])
    ImageDraw.Draw(ink).text((8, 4), text, 255, font_size=size)
    white = np.asarray(ink)
    pixels = np.maximum(grey, white)
    pixels = {
        "16-bit": pixels * np.uint16(16),
        "jpeg": through_jpeg(pixels),
        "green": np.dstack([white, pixels, white]),
        "with a bar": with_bar(pixels, (130, 198))[1],
    }.get(form, pixels)
    (plane,) = read(pixels)
    outside = np.isnan(plane.pixels)
    assert outside[white > 128].all()
    assert not outside[50:160].any()
    assert "text" in plane.notes[0]


def test_saturated_mitochondria_are_no_annotations():
    rng = np.random.default_rng(0)
    for _ in range(40):
        image = simulate_scene(rng).image
        for share in (0.95, 0.99):
            low, high = np.quantile(image, (0.5, share))
            pixels = (255 * (image - low) / max(high - low, 1)).clip(0, 255).astype(np.uint8)
            assert not read(pixels)[0].notes


def test_drawn_rings_in_a_row_are_no_text():
    rings = np.zeros((120, 200), np.uint8)
    for x in range(30, 180, 35):
        cv2.circle(rings, (x, 60), 10, 255, 4)
    noise = np.random.default_rng(0).normal(15, 5, rings.shape)
    for pixels in (rings, (rings + noise).clip(0, 255).astype(np.uint8)):
        assert not read(pixels)[0].notes


def test_rods_are_no_scale_bars():
    rod = np.zeros((100, 120), np.float32)
    rod[40:46, 20:90] = 1
    noise = np.random.default_rng(0).normal(10, 3, rod.shape)
    saturated = (cv2.GaussianBlur(rod, None, 1.2) * 500 + noise).clip(0, 255).astype(np.uint8)
    for pixels in (rod * 200, rod * 200 + noise, saturated):
        assert not read(pixels)[0].notes
    assert not read(with_bar(eight_bits())[1], method="mask")[0].notes


def test_real_images_have_no_scale_bar(shared_data):
    import tifffile

    film = tifffile.imread(shared_data / "timelapse" / "images" / "hela_llo_every400.tif")
    assert [plane.notes for plane in read(film, "TYX")] == [()] * 34
