"""The example workflows of each release, which users have saved as the start of their own."""

import lzma
import shutil

from tests.released.frozen import assert_same, each_frozen, recorded
from tools.freeze import workflow_answers
from tools.workflows import Workflow


@each_frozen("workflows/*.ows")
def test_a_workflow_opens_and_answers_the_same(path, tmp_path):
    (tmp_path / "data").mkdir()
    for table in path.parent.glob("*.xz"):
        (tmp_path / "data" / table.stem).write_bytes(lzma.decompress(table.read_bytes()))
    with Workflow.open(shutil.copy(path, tmp_path)) as flow:
        assert flow.messages("Error") == {}
        assert len(flow.scheme.links) == path.read_text("utf-8").count("<link ")
        now = workflow_answers(flow)
    for title, then in recorded(path).items():
        # A workflow fits its models anew, and rules may be grown in a better way than then.
        assert_same(now[title], then, tolerance=0.05 if "accuracy" in then else 1e-5)
