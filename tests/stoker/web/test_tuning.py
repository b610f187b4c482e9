import subprocess
import sys

from stoker import ROOT

SCRIPT = """
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from stoker.web import tuning

tuning.tune()
files = MediaFileManager(storage := MemoryMediaFileStorage("/media"))
files.execute_deferred(files.add_deferred(lambda: b"result", "text/csv", "1", "result.csv"))
for tuning._DOWNLOAD_SECONDS in (60, 60, 60, -1):
    files.remove_orphaned_files()
    print(len(storage._files_by_id))
"""


def test_a_download_outlives_other_peoples_page_runs_but_not_its_minute():
    held = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=ROOT)
    assert held.split() == [b"1", b"1", b"1", b"0"]
