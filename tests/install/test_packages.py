"""The predictive-map input and its report run from the .deb and the wheel, outside the checkout."""

import os
import shutil
import subprocess
import sys

import pytest
from harness import BUILD_DIRECTORY, ROOT, make_environment

CANNOT_BUILD_DEB = "AMMON_SITE_LIBRARIES" in os.environ or not shutil.which("dpkg-shlibdeps")


@pytest.mark.skipif(CANNOT_BUILD_DEB, reason="a .deb needs Debian's libraries")
def test_deb_and_wheel_run_simulation_and_report(tmp_path):
    def run_command(*command, **variables):
        environment = make_environment() | variables
        process = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
        assert process.returncode == 0, process.stdout + process.stderr
        return process.stdout

    run_command("cpack", "--config", BUILD_DIRECTORY / "CPackConfig.cmake", "-B", tmp_path)
    deb_path = next(tmp_path.glob("ammon_*.deb"))
    assert "libpetsc" in run_command("dpkg-deb", "--field", deb_path, "Depends")
    run_command("dpkg-deb", "--extract", deb_path, "root")
    run_command("root/usr/bin/ammon", "run", "root/usr/share/ammon/inputs/predictive_map.yaml", "-o", "main.nc")

    source_directory = shutil.copytree(
        ROOT / "analysis", tmp_path / "source", ignore=shutil.ignore_patterns(".*", "*.egg-info")
    )
    run_command(sys.executable, "-m", "pip", "wheel", "--no-deps", source_directory)
    run_command(sys.executable, "-m", "pip", "install", "--no-deps", "--target", "site", *tmp_path.glob("*.whl"))
    site_variables = {"PYTHONPATH": str(tmp_path / "site")}
    module_path = run_command(sys.executable, "-c", "import ammon; print(ammon.__file__)", **site_variables)
    assert module_path.startswith(site_variables["PYTHONPATH"])
    run_command(sys.executable, "site/bin/ammon-report", "main.nc", **site_variables)
    assert "data:image/png" in (tmp_path / "main.html").read_text()
