import pytest
import yaml

from checkpoints.run_folder import read_record

CONFIG = "# Réglages\nmodel:\n  schedule:\n    rate: 0.00123\n"


@pytest.mark.parametrize("first", ["# Réglages\n", ""])
def test_a_config_saved_by_a_windows_editor_is_read(train, tmp_path, first):
    path = tmp_path / "mine.yaml"
    text = first + CONFIG.partition("\n")[2]
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert train("siamfc", f"--config={path}") == 0
    used = yaml.safe_load((tmp_path / "run/siamfc/config.yaml").read_text())
    assert used["model"]["schedule"]["rate"] == 0.00123


def test_a_misspelt_key_is_named_before_any_work(train, tmp_path, capsys):
    (path := tmp_path / "mine.yaml").write_text(CONFIG.replace("rate", "rait"), "utf-8")
    with pytest.raises(SystemExit) as refusal:
        train("siamfc", f"--config={path}")
    assert refusal.value.code == 2
    assert "rait" in capsys.readouterr().err
    assert read_record(tmp_path / "run") is None
