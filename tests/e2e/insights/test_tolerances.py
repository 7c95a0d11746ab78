"""The advice on tolerances, applied. tests/e2e/pytorch/torch_client.py does the same with torch."""

import functools
import subprocess

from advice import apply_advice, failed_in, run_python
from harness import PATIENCE, clean_environment

ALLCLOSE = "np.testing.assert_allclose(actual, expected)"
APPROX = "assert actual == pytest.approx(expected)"
ALMOST = "self.assertAlmostEqual(actual, expected)"
HALF = "(np.random.default_rng(1).normal(size=(2, 64, 512)) * 3)"


def test_python_libraries(project, tmp_path):
    cases = {
        "np": ("np.array([1.0004, 2e6]), np.array([1, 2e6 + 9])", ALLCLOSE),
        "np_zero": ("np.array([1e-4, 1.0003]), np.array([0, 1.0])", ALLCLOSE),
        "np_zero_unseen": (
            "np.r_[np.ones(999), 1e-4, np.ones(999) + 1e-6], np.r_[np.ones(999), 0, np.ones(999)]",
            ALLCLOSE,
        ),
        "np_only_zero": ("1e-4, 0", ALLCLOSE),
        "np_boundary": ("np.array([1.0, 0.003000000004]), np.array([1.0, 0])", ALLCLOSE),
        "np_own_rtol": ("np.array([1e6 + 500, 0.01]), np.array([1e6, 0])", ALLCLOSE[:-1] + ", rtol=1e-3)"),
        "np_decimals": ("2.003, 2", "np.testing.assert_almost_equal(actual, expected)"),
        "np_half": (f"(lambda a, b: (a.astype('f2') @ b.T.astype('f2'), a @ b.T))(*{HALF})", ALLCLOSE),
        "approx": ("1.003, 1.0", APPROX),
        "approx_reversed": ("100.3, 100.0", "assert pytest.approx(expected) == actual"),
        "approx_above": ("[1.0101, 2.0], [1.0, 2.0]", APPROX),
        "approx_zero": ("[1e-3, 2.001, 1e9 + 100], [0, 2, 1e9]", APPROX),
        "approx_own_rel": ("[1e-3, 5.1, 1e6 + 500], [0, 5, 1e6]", APPROX[:-1] + ", rel=1e-3)"),
        "approx_own_abs": ("[1e-4, 1000.5], [0, 1000]", APPROX[:-1] + ", abs=1e-3)"),
        "approx_long": ("np.arange(1, 400) * 1.0099, np.arange(1, 400)", APPROX),
        "approx_loose": ("0.7, 1.0", APPROX),
        "unittest": ("1.003, 1.0", ALMOST),
        "unittest_zero": ("0, 0.2", ALMOST),
    }
    hopeless = {
        "np_inf": ("np.array([inf, 1.1]), np.array([2, 1])", ALLCLOSE),
        "np_wrong": ("np.array([5.0, -2]), np.array([2, 1])", ALLCLOSE),
        "approx_nan": ("0.7, nan", APPROX),
        "approx_inf": ("0.7, inf", APPROX),
        "approx_nan_among": ("[0.7, 1.1], [nan, 1]", APPROX),
        "unittest_nan": ("1.0, nan", ALMOST),
    }
    advice = apply_advice(project, tmp_path, cases, hopeless, functools.partial(run_python, imports=""))
    assert "no longer mean much" in advice["approx_loose"]["advice"]
    assert [advice[name]["loose"] for name in ("np", "approx", "unittest")] == [False] * 3


def run_gtest(folder, cases, **variables):
    wrong = 'if (getenv("WRONG")) actual = 3 * actual + 1;'
    tests = (
        f"TEST(N, {name}) {{ double {values}; {wrong} {assertion} }}\n" for name, (values, assertion) in cases.items()
    )
    source = "#include <cmath>\n#include <gtest/gtest.h>\n" + "".join(tests)
    if not variables:
        command = ["c++", "-x", "c++", "-", "-o", "numbers", "-lgtest_main", "-lgtest", "-pthread"]
        subprocess.run(command, input=source, text=True, cwd=folder, check=True, timeout=PATIENCE)
    command = ["./numbers", "--gtest_output=xml:report.xml"]
    subprocess.run(command, cwd=folder, env=clean_environment(**variables), capture_output=True, timeout=PATIENCE)
    return failed_in(folder / "report.xml")


def test_googletest(project, tmp_path):
    near = "EXPECT_NEAR(actual, expected, 1e-9);"
    cases = {
        "plain": ("actual = 1.003, expected = 1", near),
        "zero": ("actual = 1e-4, expected = 0", near),
        "finer_than_doubles": ("actual = 1e12 + 1, expected = 1e12", near),
    }
    apply_advice(project, tmp_path, cases, {"nan": ("actual = 1, expected = NAN", near)}, run_gtest)
