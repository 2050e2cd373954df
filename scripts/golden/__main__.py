"""Writes every golden case, and the manifest, into the folder that is given."""

import json
import shutil
import sys
from pathlib import Path

from . import division, movement, resize, roi_align

root = Path(sys.argv[1])
cases = [case for family in (division, movement, resize, roi_align) for case in family.cases()]
manifest = root / "manifest.json"
for name in json.loads(manifest.read_text()) if manifest.exists() else []:
    shutil.rmtree(root / name, ignore_errors=True)
for case in cases:
    case.write(root)
manifest.write_text(json.dumps({case.name: case.oracle for case in cases}, indent=1, sort_keys=True) + "\n")
print(f"{len(cases)} cases in {root}")
