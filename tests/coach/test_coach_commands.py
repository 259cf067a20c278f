"""The `coach` commands."""

import json

from winded import api, cli
from winded.core.motion.boxer import boxing_clip
from winded.scene.io.armatures import build_armature


def test_a_demonstration_becomes_a_script_and_is_assessed(tmp_path, capsys):
    demo, script, report = (str(tmp_path / name) for name in ("box.bvh", "box.json", "box.html"))
    api.export_motion(build_armature(boxing_clip(), "Boxer"), demo)
    assert cli.main(["coach", "script", demo, "-o", script]) == 0
    assert cli.main(["coach", "script", demo, "-o", script]) == 1
    assert cli.main(["coach", "script", demo, "-o", report]) == 2
    assert "--overwrite" in capsys.readouterr().err

    assert cli.main(["coach", "assess", script, demo, "--json", "--report", report]) == 0
    assert json.loads(capsys.readouterr().out)["score"] >= 0.98
    assert "<svg" in (tmp_path / "box.html").read_text("utf-8")
    assert cli.main(["coach", "assess", script, demo, "--difficulty", "Hard"]) == 0
    assert capsys.readouterr().out.startswith("score: ")

    assert cli.main(["coach", "assess", script, demo, "--report", script, "--overwrite"]) == 1
    assert cli.main(["coach", "assess", script, demo, "--report", "box.pdf"]) == 2
    assert cli.main(["coach", "assess", demo, demo]) == 1
