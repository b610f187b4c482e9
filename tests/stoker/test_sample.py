import io
import zipfile

import pytest
from workspaces import ENGINEER, opened

from stoker import sample
from stoker.studies.records import all_studies, earlier_uploads


def test_the_sample_holds_no_time_of_writing():
    with zipfile.ZipFile(io.BytesIO(sample.shift_workbook())) as archive:
        assert {entry.date_time[0] for entry in archive.infolist()} == {1980}
        assert b"W3CDTF" not in archive.read("docProps/core.xml")


def test_the_sample_is_stored_once_even_if_an_earlier_release_wrote_other_bytes(tmp_path):
    with zipfile.ZipFile(earlier := io.BytesIO(sample.history_workbook()), "a") as archive:
        archive.comment = b"The same rows"
    for content in (earlier.getvalue(), sample.history_workbook()):
        with pytest.MonkeyPatch.context() as patch, opened(tmp_path, workers=1) as workspace:
            patch.setattr(sample, "history_workbook", lambda content=content: content)
            patch.setattr(workspace.jobs, "submit", lambda *_job: [])
            assert sample.start_sample(workspace, ENGINEER) == 1
            assert len(earlier_uploads(workspace)) == len(all_studies(workspace)) == 1
