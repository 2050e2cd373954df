"""golden FOLDER [FAMILY...]: writes the cases of each family, with their manifest, into a folder of its name."""

import importlib
import json
import shutil
import sys
from pathlib import Path

modules = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py") if path.stem != "case")
for family in sys.argv[2:] or modules:
    if family not in modules:
        sys.exit(f"there is no family '{family}'; there are {', '.join(modules)}")
    cases = list(importlib.import_module(f".{family}", __package__).cases())
    folder = Path(sys.argv[1]) / family
    shutil.rmtree(folder, ignore_errors=True)
    for case in cases:
        case.write(folder)
    oracles = {case.name: case.oracle for case in cases}
    (folder / "manifest.json").write_text(json.dumps(oracles, indent=1, sort_keys=True) + "\n")
    print(f"{len(cases)} cases in {folder}")
