"""The explorer's page of tokens and attention."""
import json

import numpy as np
import pytest

from explorer_harness import exploring
from harness import ROOT, copy_solution, edit, slm
from test_parts_g_h import FILES, SMALL, STORY, output


def ask(explorer, topic, text, **details):
    explorer.state()  # As the page does, which is when edits are read.
    question = json.dumps({"text": text, **details})
    return json.loads(explorer.request("POST", f"/api/{topic}", question).body)


def spelled(answer):
    return [token["text"] for token in answer["tokens"]]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    output(folder, STORY, *SMALL)
    return folder / "runs/transformer-1.npz"


def test_tokens_follow_the_slider_and_the_code(tmp_path):
    (tmp_path / "hops.txt").write_text("hop hop hops stop")
    code = copy_solution(tmp_path / "work", FILES) / "byte_pairs.py"
    with exploring(code.parent, "--part", "g", "--text", tmp_path / "hops.txt") as explorer:
        assert b"Tokens and attention" in explorer.request("GET", "/").body
        answer = ask(explorer, "tokens", "shop hopé", merges=3)
        assert spelled(answer) == ["s", "hop", " hop", r"\xc3", r"\xa9"] and answer["comes_back"]
        assert spelled(ask(explorer, "tokens", "hop", merges=1)) == ["h", "op"]
        assert "no such model" in ask(explorer, "attention", "hop")["problem"]
        assert "length" in ask(explorer, "tokens", "a" * 1001)["problem"]

        edit(code, "    counted = _count_pieces(text)", "    raise NotImplementedError")
        edit(code, r'|\s")', '")')
        answer = ask(explorer, "tokens", "hop\n")
        assert spelled(answer) == ["hop"] and not answer["comes_back"]
        edit(code, "return [token for", "return [-token for")
        assert "encode returned [-257]" in ask(explorer, "tokens", "hop")["problem"]
        code.write_bytes((ROOT / "starter/byte_pairs.py").read_bytes())
        assert ask(explorer, "tokens", "hop")["kind"] == "stub"


def test_a_saved_transformer_shows_the_shares_of_each_head(saved, tmp_path):
    work = copy_solution(tmp_path / "work", FILES)
    with exploring(work, "--part", "h", "--model", saved) as explorer:
        assert ask(explorer, "tokens", "")["merges"] == 20
        assert ask(explorer, "attention", "")["blocks"] == []
        answer = ask(explorer, "attention", "0123456789")
        shares = np.array(answer["blocks"])
        assert spelled(answer) == list("01234567") and answer["is_cut"]
        assert shares.shape == (2, 4, 8, 8) and not np.triu(shares, 1).any()
        assert np.allclose(shares.sum(axis=3), 1, atol=0.01)

        edit(work / "transformer.py", "self.shares = shares.data", "pass")
        assert "self.shares" in ask(explorer, "attention", "owl")["problem"]
        (work / "byte_pairs.py").unlink()
        assert "There is no byte_pairs.py" in ask(explorer, "tokens", "owl")["problem"]


def test_a_saved_transformer_needs_its_part(saved):
    assert "--model needs the part" in slm("explore", "--part", "f", "--model", saved).stderr


@pytest.mark.slow
def test_the_page_trains_a_transformer_and_draws_it(visit):
    expect = pytest.importorskip("playwright.sync_api").expect
    with exploring("--part", "b", "--part", "h") as explorer:
        page = visit(explorer.address)
        page.get_by_role("link", name="Tokens and attention").click()
        expect(page.locator("#heads button")).to_have_count(8, timeout=60_000)
        page.get_by_label("Your text").fill("<b> the")
        expect(page.locator("#looking button")).to_have_count(4)
        page.get_by_role("button", name="Block 1, head 2").click()
        page.locator("#looking button").first.click()
        expect(page.locator("#looking small")).to_have_text(["100%", "later", "later", "later"])
        expect(page.locator("#attention-summary")).to_contain_text("block 1, head 2")
        page.get_by_label("Merges").fill("0")
        expect(page.locator("#tokens small")).to_have_text([str(byte) for byte in b"<b> the"])
        page.close()
