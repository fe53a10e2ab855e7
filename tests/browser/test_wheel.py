import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from tests.browser.driver import ROOT, User, serve


def test_the_wheel_opens_the_whole_app_from_any_folder(browser, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    venv.create(tmp_path / "env")
    folders = sysconfig.get_paths("venv", vars={"base": tmp_path / "env"})
    python, packages = Path(folders["scripts"], "python"), Path(folders["purelib"])
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", "--quiet"]
    subprocess.run([*install, *tmp_path.glob("*.whl")], check=True)
    assert [path.name for path in packages.iterdir() if path.suffix != ".dist-info"] == ["forest_core"]

    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))  # borrowed, to spare their download
    with serve([Path(folders["scripts"], "forest-workbench"), "--port"], cwd=tmp_path) as (url, _):
        user = User(browser, url).open().go_to("Volume shootout").wait_for_results()

        assert user.figure("Trees used") == "2,307"
        assert "200MB per file" in user.text
        assert b"Smalian" in user.download("simulated_volume_report.html")
        background = user.page.get_by_test_id("stApp").evaluate("app => getComputedStyle(app).backgroundColor")
        assert background == "rgb(253, 253, 251)"
        user.page.context.close()
