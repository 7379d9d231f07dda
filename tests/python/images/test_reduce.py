import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy.ndimage import label, uniform_filter
from sklearn.cluster import KMeans

from centroidal import reduce_colours
from centroidal.images import strips
from centroidal.support.errors import InputError
from pictures import BRAND, artwork, oklab, oklab_error, photograph, psnr

PHOTO = photograph(stride=3)
MODES = [{}, {"dither": True}, {"position_weight": 0.5}, {"dither": True, "position_weight": 0.5}]


def cut_out():
    """The photograph, fading out to the left, with its colours still under the transparency."""
    image = PHOTO.copy()
    image[..., 3] = np.clip(np.arange(image.shape[1]) * 3 - 90, 0, 255)
    return image


@pytest.mark.parametrize("k", [2, 16, 64])
def test_the_error_is_that_of_k_means_on_every_pixel(k):
    points = oklab(PHOTO).reshape(-1, 3)
    reference = KMeans(k, n_init=2, random_state=0).fit(points).inertia_ / len(points)
    assert reduce_colours(PHOTO, k).error <= 1.02 * reference


def test_each_pixel_gets_its_nearest_colour():
    result = reduce_colours(PHOTO, 40)
    squared = np.square(oklab(PHOTO)[:, :, None] - oklab(result.palette)).sum(axis=-1)
    chosen = np.take_along_axis(squared, result.indices[..., None], axis=-1)[..., 0]
    assert (chosen - squared.min(axis=-1)).max() < 1e-6


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("image", [PHOTO, cut_out()], ids=["opaque", "cut out"])
def test_the_reported_figures_are_those_of_the_pixels(image, mode):
    before = image.copy()
    result = reduce_colours(image, 12, **mode)
    assert np.array_equal(image, before)
    assert len(result.palette) == 12
    assert result.error == pytest.approx(oklab_error(image, result.to_rgba()), rel=1e-4)
    assert result.psnr == pytest.approx(psnr(image, result.to_rgba()))
    assert result.shares == pytest.approx(np.bincount(result.indices.ravel()) / image[..., 0].size)
    assert (np.diff(result.shares) <= 0).all()


@pytest.mark.parametrize("mode", MODES)
def test_an_image_with_k_colours_is_unchanged(mode):
    random = np.random.default_rng(0)
    colours = random.integers(0, 256, (16, 4), dtype=np.uint8)
    colours[:2, 3] = 0
    image = colours[random.integers(0, 16, (30, 30))]
    result = reduce_colours(image, 16, **mode)
    assert np.array_equal(result.to_rgba(), image)
    assert (result.error, result.psnr) == (0, np.inf)


def test_hidden_colours_share_one_entry():
    image = PHOTO.copy()
    image[..., 3] = 0
    image[:5], image[5:9] = (255, 0, 0, 255), (0, 0, 255, 99)
    assert reduce_colours(image, 3).hex_codes == ["#00000000", "#ff0000", "#0000ff63"]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10**6),
    k=st.integers(3, 24) | st.just(256),
    spread=st.sampled_from([2, 7, 256]),
    alphas=st.lists(st.sampled_from([0, 1, 2, 128, 254, 255]), min_size=1, max_size=4),
    n_locks=st.integers(0, 2),
    mode=st.sampled_from(MODES),
)
def test_any_image_keeps_its_opacity_and_its_locks(seed, k, spread, alphas, n_locks, mode):
    random = np.random.default_rng(seed)
    shape = random.integers(1, 25, 2)
    lowest = random.integers(0, 257 - spread)
    image = random.integers(lowest, lowest + spread, (*shape, 4)).astype(np.uint8)
    image[..., 3] = random.choice(alphas, shape)
    result = reduce_colours(image, k, locked=BRAND[:n_locks], **mode)

    alpha = result.to_rgba()[..., 3]
    assert (alpha[image[..., 3] == 0] == 0).all() and (alpha[image[..., 3] == 255] == 255).all()
    assert set(BRAND[:n_locks]) <= set(result.hex_codes) and len(result.palette) <= k
    if not mode and result.error:
        assert len(set(result.hex_codes)) == k


@pytest.mark.parametrize("lowest", [0, 100, 249])
def test_entries_that_round_alike_are_replaced(lowest):
    image = (lowest + np.array([*np.ndindex(7, 7, 7)], np.uint8))[None, :257]
    result = reduce_colours(image, 256)
    assert len(set(result.hex_codes)) == len(np.unique(result.indices)) == 256


def test_a_small_opaque_detail_among_translucent_pixels_keeps_its_hue():
    image = np.zeros((40, 40, 4), np.uint8)
    image[:, :20], image[:, 20:] = (0, 0, 255, 255), (255, 0, 0, 240)
    image[:4, 20:, 3], image[-1, 0] = 255, (0, 0, 250, 255)
    assert reduce_colours(image, 2).to_rgba()[0, -1, [0, 3]].min() > 240


def test_the_free_colours_make_way_for_locked_ones():
    locked = ["#808080", "F00", " #808080"]
    result = reduce_colours(PHOTO, 6, locked=locked)
    assert {"#808080", "#ff0000"} < set(result.hex_codes) and len(result.palette) == 6
    # Four free colours, fitted with no regard for the locks, would do worse.
    naive = reduce_colours(PHOTO, 6, locked=locked + reduce_colours(PHOTO, 4).hex_codes)
    assert result.error < naive.error


def test_flat_artwork_keeps_its_exact_colours():
    assert {*BRAND, "#ffffff"} <= set(reduce_colours(artwork(), 12).hex_codes)


def test_greys_stay_grey():
    palette = reduce_colours(PHOTO[..., 1], 50).palette
    assert len(palette) == 50 and (palette[:, :3] == palette[:, :1]).all()


def test_dithering_mixes_black_and_white_into_every_grey():
    ramp = np.tile(np.arange(256, dtype=np.uint8), (200, 1))
    result = reduce_colours(ramp, 2, locked=["000", "fff"], dither=True)
    gaps = oklab(result.to_rgba())[..., 0] - oklab(np.dstack([ramp] * 3))[..., 0]
    assert np.abs(uniform_filter(gaps, 16)).max() < 0.05


def test_dithering_does_not_depend_on_the_strips(monkeypatch):
    whole = reduce_colours(PHOTO, 8, dither=True)
    monkeypatch.setattr(strips, "STRIP_PIXELS", 3 * PHOTO.shape[1])
    assert np.array_equal(reduce_colours(PHOTO, 8, dither=True).indices, whole.indices)


def test_dithering_leaves_locked_areas_flat():
    image = PHOTO.copy()
    image[40:90, 40:90] = (0, 114, 178, 255)
    after = reduce_colours(image, 4, locked="#0072b2", dither=True).to_rgba()
    assert np.array_equal(after[40:90, 40:90], image[40:90, 40:90])


def test_position_makes_segments_coherent():
    def pieces(result):
        return sum(label(result.indices == entry)[1] for entry in range(8))

    assert (
        pieces(reduce_colours(PHOTO, 8, position_weight=2)) < pieces(reduce_colours(PHOTO, 8)) / 3
    )


def test_every_form_of_an_image_gives_one_result(tmp_path):
    Image.fromarray(PHOTO).save(tmp_path / "photo.png")
    forms = [
        PHOTO[..., :3],
        np.asfortranarray(PHOTO),
        PHOTO.astype(">u2") * 257,
        Image.fromarray(PHOTO),
        str(tmp_path / "photo.png"),
    ]
    expected = reduce_colours(PHOTO, 5).to_png()
    assert [reduce_colours(form, 5).to_png() == expected for form in forms] == [True] * 5


@pytest.mark.parametrize(
    ("image", "options", "message"),
    [
        (PHOTO, {"k": 1}, "k is 1, but must be a whole number from 2 to 256"),
        (PHOTO, {"k": 257}, "k is 257"),
        (PHOTO, {"locked": ["teal"]}, "'teal' is not a hexadecimal colour"),
        (PHOTO, {"k": 2, "locked": BRAND}, "5 colours are locked, but k is 2. Raise k to 5"),
        (cut_out(), {"k": 5, "locked": BRAND}, "transparency takes one more"),
        (PHOTO / 255, {}, "type float64"),
        (PHOTO[:0], {}, "at least one pixel"),
        (PHOTO.ravel(), {}, "has shape"),
        (np.broadcast_to(np.uint8(0), (20_000, 20_000)), {}, "limit is 160 megapixels"),
    ],
)
def test_bad_input_is_named(image, options, message):
    with pytest.raises(InputError, match=message):
        reduce_colours(image, **options)


@pytest.mark.parametrize("dither", [False, True])
def test_a_position_weight_leaves_locked_pixels_alone(dither):
    pixels = photograph(stride=4).copy()
    pixels[:9, :9] = pixels[-9:, -9:] = (0, 114, 178, 255)
    found = reduce_colours(pixels, 6, locked=["0072b2"], position_weight=2, dither=dither).to_rgba()
    assert (found[:9, :9] == pixels[:9, :9]).all() and (found[-9:, -9:] == pixels[:9, :9]).all()


def test_three_levels_are_not_locked_as_three_colours():
    with pytest.raises(InputError, match="Write that colour as #ff6664"):
        reduce_colours(photograph(stride=8), locked=["255", "102", "100"])
